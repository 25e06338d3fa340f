// Moves through a replay for showing it. A step back costs a replay from a keyframe, so it keeps copies of the
// last worlds on the way, for the steps back that tend to follow.
import { comparePlaces } from "../protocol.ts";
import type { Place, Standing } from "../protocol.ts";
import type { Replay } from "./replay.ts";

const KEPT_TICKS = 30;

export interface Stop extends Standing {
    world: number;
}

export class Cursor {
    private kept: Stop[] = [];
    private last?: { place: Place; toEnd: boolean; stop: Stop };

    constructor(readonly replay: Replay) {}

    /** The world lasts until the next call. With `toEnd`, the commands after the last step are applied too. */
    goTo(place: Place, toEnd: boolean): Stop {
        if (!this.last || comparePlaces(this.last.place, place) !== 0 || this.last.toEnd !== toEnd) {
            this.last = { place, toEnd, stop: this.reach(place, toEnd) };
        }
        return this.last.stop;
    }

    private reach(place: Place, toEnd: boolean): Stop {
        const isStepBack = this.last?.place.level === place.level && this.last.place.tick === place.tick + 1;
        const kept = this.kept.find((stop) => stop.level === place.level && stop.tick === place.tick);
        if (kept && !toEnd) {
            return kept;
        }
        if (isStepBack && !toEnd) {
            return this.keepWayTo(place);
        }
        let standing = this.replay.seek(place);
        if (toEnd && !standing.atEnd && !standing.failure) {
            standing = this.replay.step();
        }
        return { ...standing, world: this.replay.world() };
    }

    private keepWayTo({ level, tick }: Place): Stop {
        const { glue } = this.replay.engine;
        this.kept.splice(0).forEach((stop) => glue.destroy_world(stop.world));
        const from = Math.max(tick - KEPT_TICKS, this.replay.info.levels[level].first);
        let standing = this.replay.seek({ level, tick: from });
        while (!standing.failure && standing.tick < tick) {
            const world = glue.fork_world(this.replay.world());
            if (world !== 0) {
                this.kept.push({ ...standing, world });
            }
            standing = this.replay.step();
        }
        return { ...standing, world: this.replay.world() };
    }
}
