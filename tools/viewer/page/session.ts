// The one or two replays that are open, and the workers that play and check them.
import { isBad } from "../protocol.ts";
import type { Answer, Frame, FrameRequest, Opened, Refusal, Report, Request, Source, Span } from "../protocol.ts";
import { workerUrl } from "./embedded.ts";

const SECONDS_AFTER_SNAPSHOT = 10;

export interface Listener {
    onFrame(frame: Frame): void;
    onReport(): void;
    onCrash(message: string): void;
}

function hear(worker: Worker, listen: (answer: Answer) => void): void {
    worker.onmessage = (event: MessageEvent<Answer>) => listen(event.data);
    worker.onerror = (event) => listen({ type: "crashed", message: event.message });
}

function startWorker(request: Request, listen: (answer: Answer) => void): Worker {
    const worker = new Worker(workerUrl);
    hear(worker, listen);
    worker.postMessage(request);
    return worker;
}

export class Session {
    report?: Report;
    private checker?: Worker;
    private isWaiting = false;
    private next?: FrameRequest;

    private constructor(
        readonly replays: Opened[],
        private readonly source: Source,
        private readonly player: Worker,
    ) {}

    static open(source: Source): Promise<Session | Refusal> {
        return new Promise((resolve) => {
            const worker = startWorker({ type: "open", ...source }, (answer) => {
                if (answer.type === "opened") {
                    resolve(new Session(answer.replays, source, worker));
                    return;
                }
                worker.terminate();
                if (answer.type === "refused") {
                    resolve(answer.refusal);
                } else if (answer.type === "crashed") {
                    resolve({ message: `The engine stopped: ${answer.message}`, isForeign: false });
                }
            });
        });
    }

    start(listener: Listener): void {
        const listen = (answer: Answer): void => {
            if (answer.type === "frame") {
                this.isWaiting = false;
                listener.onFrame(answer.frame);
                this.sendNext();
            } else if (answer.type === "report") {
                this.takeReport(answer.report);
                listener.onReport();
            } else if (answer.type === "crashed") {
                listener.onCrash(answer.message);
            } else if (answer.type === "refused") {
                listener.onCrash(answer.refusal.message);
            }
        };
        hear(this.player, listen);
        this.checker = startWorker({ type: "check", ...this.source }, listen);
    }

    close(): void {
        for (const worker of [this.player, this.checker]) {
            if (worker) {
                worker.onmessage = null;
                worker.terminate();
            }
        }
    }

    private takeReport(report: Report): void {
        this.report = report;
        if (report.verdicts.every((verdict) => verdict.state !== "checking")) {
            this.checker?.terminate();
        }
    }

    get isBusy(): boolean {
        return this.isWaiting;
    }

    /** Of the requests that come while a frame is being made, only the last is served. */
    requestFrame(request: Omit<FrameRequest, "faults">): void {
        const faults = this.report?.verdicts.map((verdict) => (isBad(verdict) ? verdict.place : undefined)) ?? [];
        this.next = { ...request, faults };
        this.sendNext();
    }

    private sendNext(): void {
        if (this.next && !this.isWaiting) {
            this.player.postMessage({ type: "frame", ...this.next } satisfies Request);
            this.next = undefined;
            this.isWaiting = true;
        }
    }

    get levelCount(): number {
        return Math.max(...this.replays.map((replay) => replay.levels.length));
    }

    /** The ticks of a level that the timeline has. */
    span(level: number): Span {
        const [{ kind, levels, tickRate }] = this.replays;
        if (kind === "snapshot" && this.replays.length === 1) {
            return { first: levels[0].first, last: levels[0].first + SECONDS_AFTER_SNAPSHOT * tickRate };
        }
        const spans = this.replays.flatMap((replay) => replay.levels.slice(level, level + 1));
        return {
            first: Math.min(...spans.map((span) => span.first)),
            last: Math.max(...spans.map((span) => span.last)),
        };
    }
}
