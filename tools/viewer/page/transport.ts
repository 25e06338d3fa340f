// The clock and its controls: play, speed, steps and the timeline.
import { comparePlaces, isBad } from "../protocol.ts";
import type { Place, Span } from "../protocol.ts";
import { byId, fill, make } from "./dom.ts";
import type { Session } from "./session.ts";

// If frames take longer than this, the replay slows down rather than leaping.
const LONGEST_FRAME_SECONDS = 0.25;

export class Transport {
    place: Place = { level: 0, tick: 0 };
    isPlaying = false;
    private session?: Session;
    private lastTime?: number;
    private owed = 0; // in ticks
    private animation = 0;
    private readonly scrubber = byId<HTMLInputElement>("scrubber");
    private readonly levels = byId<HTMLSelectElement>("level");

    constructor(private readonly moved: () => void) {
        byId("play").onclick = () => this.toggle();
        byId("back").onclick = () => this.step(-1);
        byId("forward").onclick = () => this.step(1);
        this.scrubber.oninput = () => this.goTo({ level: this.place.level, tick: this.scrubber.valueAsNumber });
        this.levels.onchange = () => this.goTo({ level: this.levels.selectedIndex, tick: 0 });
    }

    attach(session: Session | undefined): void {
        this.session = session;
        this.setPlaying(false);
        if (session) {
            const names = Array.from({ length: session.levelCount }, (_, level) => `level ${level}`);
            fill(this.levels, ...names.map((name) => make("option", name)));
            this.levels.hidden = names.length === 1;
            this.goTo({ level: 0, tick: 0 });
        }
    }

    private get span(): Span {
        return this.session?.span(this.place.level) ?? { first: 0, last: 0 };
    }

    /** The end, or where the last replay stops matching. */
    private get end(): Place {
        const level = (this.session?.levelCount ?? 1) - 1;
        const verdicts = this.session?.report?.verdicts ?? [];
        if (verdicts.some(isBad) && verdicts.every((verdict) => verdict.state !== "checking")) {
            return verdicts.map((verdict) => verdict.place).sort(comparePlaces)[verdicts.length - 1];
        }
        return { level, tick: this.session?.span(level).last ?? 0 };
    }

    get isAtEnd(): boolean {
        return comparePlaces(this.place, this.end) >= 0;
    }

    goTo(place: Place): void {
        this.setPlaying(false);
        this.moveTo(place);
    }

    step(ticks: number): void {
        this.goTo(this.after(ticks));
    }

    private after(ticks: number): Place {
        const { level, tick } = this.place;
        if (ticks > 0 && tick === this.span.last && !this.isAtEnd) {
            return { level: level + 1, tick: 0 };
        }
        const leavesLevel = ticks < 0 && tick === 0 && level > 0;
        return leavesLevel ? { level: level - 1, tick: Infinity } : { level, tick: tick + ticks };
    }

    toggle(): void {
        if (!this.isPlaying && this.isAtEnd) {
            this.moveTo({ level: 0, tick: 0 });
        }
        this.setPlaying(!this.isPlaying);
        this.moved();
    }

    private moveTo(wanted: Place): void {
        this.place = comparePlaces(wanted, this.end) > 0 ? this.end : wanted;
        const { first, last } = this.span;
        this.place = { level: this.place.level, tick: Math.min(Math.max(this.place.tick, first), last) };
        Object.assign(this.scrubber, { min: first, max: last, value: this.place.tick });
        if (this.levels.selectedIndex !== this.place.level) {
            this.levels.selectedIndex = this.place.level;
        }
        if (this.isAtEnd) {
            this.setPlaying(false);
        }
        this.drawTrack();
        this.moved();
    }

    private setPlaying(isPlaying: boolean): void {
        this.isPlaying = isPlaying;
        this.lastTime = undefined;
        byId("play").setAttribute("aria-label", isPlaying ? "Pause" : "Play");
        cancelAnimationFrame(this.animation);
        if (isPlaying) {
            this.animation = requestAnimationFrame((time) => this.advance(time));
        }
    }

    private advance(time: number): void {
        this.animation = requestAnimationFrame((next) => this.advance(next));
        if (!this.session || this.session.isBusy) {
            return;
        }
        const seconds = Math.min((time - (this.lastTime ?? time)) / 1000, LONGEST_FRAME_SECONDS);
        this.lastTime = time;
        this.owed += seconds * this.session.replays[0].tickRate * Number(byId<HTMLSelectElement>("speed").value);
        const ticks = Math.floor(this.owed);
        this.owed -= ticks;
        if (ticks > 0) {
            this.moveTo(this.after(ticks));
        }
    }

    /** A report may have brought the end nearer. */
    takeReport(): void {
        if (comparePlaces(this.place, this.end) > 0) {
            this.moveTo(this.end);
        }
        this.drawTrack();
    }

    private drawTrack(): void {
        const { level } = this.place;
        const { first, last } = this.span;
        const share = (tick: number) => (100 * (tick - first)) / Math.max(last - first, 1);
        const bar = (selector: string, from: number, to?: number) => {
            const element = make(selector);
            element.style.left = `${share(from)}%`;
            element.style.width = to === undefined ? "" : `${share(to) - share(from)}%`;
            return element;
        };
        const { verdicts = [], firstDifference } = this.session?.report ?? {};
        const bars = verdicts.flatMap((verdict, index) => {
            const own = this.session?.replays[index].levels.at(level);
            if (!own) {
                return [];
            }
            const row = verdicts.length === 1 ? "" : index === 0 ? ".half" : ".half.second";
            const { place } = verdict;
            const reached = place.level === level ? place.tick : place.level > level ? own.last : own.first;
            const isLost = isBad(verdict) && place.level <= level;
            return [bar(`div.checked${row}`, own.first, reached), isLost && bar(`div.lost${row}`, reached, own.last)];
        });
        fill(byId("track"), ...bars, firstDifference?.level === level && bar("div.mark", firstDifference.tick));
    }
}
