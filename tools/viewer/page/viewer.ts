// Joins a session to the stage, the clock and the panels.
import { comparePlaces } from "../protocol.ts";
import type { Body, Frame } from "../protocol.ts";
import { byId, isPressed, makeToggle } from "./dom.ts";
import { revealInspection, showInspection } from "./inspector.ts";
import type { Session } from "./session.ts";
import { Stage } from "./stage.ts";
import { Transport } from "./transport.ts";
import {
    beginVerdicts,
    firstBody,
    showDifference,
    showPresentDifference,
    showResults,
    showVerdicts,
} from "./verdicts.ts";

// Fields and differences cost a walk of the whole world, and nobody reads them 60 times a second.
const MILLISECONDS_BETWEEN_DETAILS = 200;
const MILLISECONDS_UNTIL_BUSY = 300;

export interface Host {
    swap(): void;
    complain(message: string): void;
}

export class Viewer {
    session?: Session;
    private readonly stage = new Stage((body) => this.choose(body));
    private readonly transport = new Transport(() => this.refresh());
    private chosen?: Body;
    private revealsFields = false;
    private lastDetails = 0;
    private busyTimer?: number;

    constructor(private readonly host: Host) {
        byId("fit").onclick = () => this.stage.fit();
        ["show-joints", "show-contacts", "follow"].forEach((id) => makeToggle(id, () => this.refresh()));
        addEventListener("keydown", (event) => this.takeKey(event));
    }

    /** Undefined goes back to the empty page. */
    open(session: Session | undefined): void {
        this.session?.close();
        this.session = session;
        this.chosen = undefined;
        document.body.classList.toggle("open", session !== undefined);
        document.title = session
            ? `${session.replays.map(({ name }) => name).join(" and ")} · Idem viewer`
            : "Idem viewer";
        if (session) {
            byId("tick").textContent = "";
            byId("difference").replaceChildren();
            this.stage.begin(session.replays[0]);
            beginVerdicts(session, () => this.host.swap());
            session.start({
                onFrame: (frame) => this.showFrame(session, frame),
                onReport: () => this.showReport(session),
                onCrash: (message) => this.host.complain(`The engine stopped, perhaps for want of memory: ${message}`),
            });
        }
        this.transport.attach(session);
        if (session) {
            this.showReport(session);
        }
    }

    play(): void {
        this.transport.toggle();
    }

    private choose(body: Body | undefined): void {
        this.chosen = body;
        this.revealsFields = body !== undefined;
        this.refresh();
    }

    private goToDifference(): void {
        const first = this.session?.report?.firstDifference;
        if (first) {
            this.chosen = firstBody(first);
            this.transport.goTo(first);
        }
    }

    private refresh(): void {
        const { place, isPlaying, isAtEnd } = this.transport;
        const details = !isPlaying || performance.now() - this.lastDetails > MILLISECONDS_BETWEEN_DETAILS;
        if (details) {
            this.lastDetails = performance.now();
        }
        this.session?.requestFrame({
            place,
            isLast: isAtEnd,
            contacts: isPressed("show-contacts"),
            details,
            body: this.chosen,
        });
        this.watchForDelay();
    }

    private watchForDelay(): void {
        clearTimeout(this.busyTimer);
        this.busyTimer = window.setTimeout(
            () => (byId("busy").hidden = !this.session?.isBusy),
            MILLISECONDS_UNTIL_BUSY,
        );
    }

    private showFrame(session: Session, frame: Frame): void {
        const { views, details } = frame;
        const first = session.report?.firstDifference;
        const pinned =
            first && comparePlaces(views[0], first) >= 0 && views[0].level === first.level
                ? firstBody(first)
                : undefined;
        this.stage.show(frame, {
            chosen: this.chosen,
            pinned,
            follows: isPressed("follow"),
            joints: isPressed("show-joints"),
        });

        // The clock is that of the replay that is nearest to where the timeline stands.
        const { level, tick } = this.transport.place;
        const distance = (index: number) =>
            views[index].level === level ? Math.abs(views[index].tick - tick) : Infinity;
        const shown = views.length > 1 && distance(1) < distance(0) ? 1 : 0;
        byId("tick").textContent = String(views[shown].tick);
        byId("time").textContent = `· ${(views[shown].tick / session.replays[shown].tickRate).toFixed(2)} s`;
        byId("hash").textContent = views[shown].hash;
        byId("busy").hidden = true;
        this.watchForDelay();
        if (details) {
            showResults(views);
            showInspection(this.chosen, details.inspections);
            showPresentDifference(details.comparison);
            if (this.revealsFields && details.inspections) {
                this.revealsFields = false;
                revealInspection();
            }
        }
        if (views[0].failure && session.replays[0].kind === "snapshot") {
            this.host.complain(`The world cannot step on: ${views[0].failure}.`);
        }
    }

    private showReport(session: Session): void {
        const wasFound = byId("difference").querySelector("button") !== null;
        showVerdicts(session);
        showDifference(session, () => this.goToDifference());
        this.transport.takeReport();
        if (session.report?.firstDifference && !wasFound) {
            this.refresh();
        }
    }

    private takeKey(event: KeyboardEvent): void {
        const isTaken = event.target instanceof HTMLSelectElement || byId<HTMLDialogElement>("about").open;
        // Space still presses a button that has the focus.
        const presses = event.key === " " && event.target instanceof Element && event.target.matches("button, summary");
        if (!this.session || isTaken || presses || event.ctrlKey || event.metaKey || event.altKey) {
            return;
        }
        const stride = event.shiftKey ? this.session.replays[0].tickRate : 1;
        const actions: Partial<Record<string, () => void>> = {
            " ": () => this.transport.toggle(),
            ArrowLeft: () => this.transport.step(-stride),
            ArrowRight: () => this.transport.step(stride),
            Home: () => this.transport.goTo({ level: 0, tick: 0 }),
            End: () => this.transport.goTo({ level: Infinity, tick: Infinity }),
            Escape: () => this.choose(undefined),
            d: () => this.goToDifference(),
            f: () => this.stage.fit(),
        };
        const act = actions[event.key] ?? actions[event.key.toLowerCase()];
        if (act) {
            event.preventDefault();
            act();
        }
    }
}
