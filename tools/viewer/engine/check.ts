// Resimulates replays from their starts, trusting no keyframe, and finds where two first differ.
import { comparePlaces } from "../protocol.ts";
import type { Comparison, Place, Report, Standing, Verdict } from "../protocol.ts";
import type { Replay } from "./replay.ts";

const MILLISECONDS_A_REPORT = 100;

class Check {
    standing: Standing;
    private ticks = 0;
    private badPlace?: Place;

    constructor(readonly replay: Replay) {
        this.standing = replay.standing();
    }

    get isDone(): boolean {
        return this.standing.atEnd || this.badPlace !== undefined;
    }

    get hasFailed(): boolean {
        return this.badPlace !== undefined;
    }

    get isAtLastTick(): boolean {
        const { levels } = this.replay.info;
        return this.standing.level === levels.length - 1 && this.standing.tick === levels[levels.length - 1].last;
    }

    private nextPlace(): Place {
        const { level, tick } = this.standing;
        if (this.isAtLastTick) {
            return { level, tick };
        }
        return tick < this.replay.info.levels[level].last ? { level, tick: tick + 1 } : { level: level + 1, tick: 0 };
    }

    advance(): void {
        const before = this.standing.tick;
        const next = this.nextPlace();
        this.standing = this.replay.step();
        if (this.standing.failure) {
            this.badPlace = { level: next.level, tick: this.standing.failure.tick ?? next.tick };
        } else if (next.tick > before) {
            this.ticks++;
        }
    }

    verdict(): Verdict {
        const { level, tick, hash, failure } = this.standing;
        const sound = this.isDone ? "matches" : "checking";
        const state = !failure ? sound : failure.diverged ? "diverged" : "failed";
        return { state, ticks: this.ticks, place: this.badPlace ?? { level, tick }, hash, reason: failure?.message };
    }
}

// Where both end, the commands after a recording's last step come first.
function canCompare(a: Check, b: Check): boolean {
    const hasCommandsLeft = a.isAtLastTick && b.isAtLastTick && !(a.isDone && b.isDone);
    return comparePlaces(a.standing, b.standing) === 0 && !hasCommandsLeft && !a.hasFailed && !b.hasFailed;
}

export function compareWorlds({ engine }: Replay, a: number, b: number): Comparison {
    engine.glue.compare_worlds(a, b);
    return engine.json() as Comparison;
}

export function checkReplays(replays: Replay[], post: (report: Report) => void): void {
    const checks = replays.map((replay) => new Check(replay));
    const report: Report = { verdicts: [], compared: 0 };
    let lastPosted = -Infinity;
    for (;;) {
        const [a, b] = checks;
        if (checks.length === 2 && !report.firstDifference && canCompare(a, b)) {
            report.compared++;
            if (a.standing.hash !== b.standing.hash) {
                const comparison = compareWorlds(a.replay, a.replay.world(), b.replay.world());
                report.firstDifference = { level: a.standing.level, tick: a.standing.tick, ...comparison };
            }
        }
        const going = checks.filter((check) => !check.isDone);
        if (going.length === 0 || performance.now() - lastPosted > MILLISECONDS_A_REPORT) {
            post({ ...report, verdicts: checks.map((check) => check.verdict()) });
            lastPosted = performance.now();
        }
        if (going.length === 0) {
            return;
        }
        const isBehind = (check: Check) => going.every((other) => comparePlaces(check.standing, other.standing) <= 0);
        going.filter(isBehind).forEach((check) => check.advance());
    }
}
