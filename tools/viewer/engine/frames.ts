// Makes the frames that the page draws.
import { comparePlaces } from "../protocol.ts";
import type { Details, Fact, Frame, FrameRequest, Inspection, Opened, Place, View } from "../protocol.ts";
import { compareWorlds } from "./check.ts";
import { Cursor } from "./cursor.ts";
import type { Stop } from "./cursor.ts";
import type { Replay } from "./replay.ts";
import { SceneryTracker } from "./scenery.ts";

function nearestPlace({ levels }: Opened, place: Place): Place {
    const level = Math.min(place.level, levels.length - 1);
    const { first, last } = levels[level];
    return { level, tick: level < place.level ? last : Math.min(Math.max(place.tick, first), last) };
}

export class Frames {
    private readonly cursors: Cursor[];
    private readonly scenery: SceneryTracker;

    constructor(private readonly replays: Replay[]) {
        this.cursors = replays.map((replay) => new Cursor(replay));
        this.scenery = new SceneryTracker(replays[0].engine, replays[0].info.unitsPerMetre);
    }

    make(request: FrameRequest): Frame {
        const stops = this.cursors.map((cursor, index) => this.stopOf(cursor, request, request.faults[index]));
        const views = stops.map((stop, index) => this.viewOf(this.replays[index], stop, request.contacts));
        return {
            views,
            scenery: this.scenery.update(views.map((view) => view.parts)),
            details: request.details ? this.detailsOf(stops, request) : undefined,
        };
    }

    // A replay waits at its start, its end or its fault while the other goes on. A snapshot alone is stepped on.
    private stopOf(cursor: Cursor, { place, isLast }: FrameRequest, fault: Place | undefined): Stop {
        const { info } = cursor.replay;
        if (info.kind === "snapshot" && this.cursors.length === 1) {
            return cursor.goTo(place, false);
        }
        const nearest = nearestPlace(info, place);
        if (fault && comparePlaces(nearest, fault) >= 0) {
            return cursor.goTo(fault, false);
        }
        const isOver = info.kind === "recording" && nearest.tick === info.levels[0].last;
        return cursor.goTo(nearest, isOver && (isLast || comparePlaces(place, nearest) > 0));
    }

    private viewOf({ engine, handle }: Replay, { world, level, tick, hash, failure }: Stop, contacts: boolean): View {
        engine.glue.read_result(handle, world);
        const result = engine.json() as Fact[];
        engine.glue.list_parts(world, contacts);
        return { level, tick, hash, result, parts: engine.solids(), marks: engine.lines(), failure: failure?.message };
    }

    private detailsOf(stops: Stop[], { body }: FrameRequest): Details {
        const { engine } = this.replays[0];
        const details: Details = {};
        if (body) {
            details.inspections = stops.map(({ world }) => {
                engine.glue.inspect_body(world, body.index, body.generation);
                return engine.json() as Inspection;
            });
        }
        if (stops.length === 2 && comparePlaces(stops[0], stops[1]) === 0) {
            details.comparison = compareWorlds(this.replays[0], stops[0].world, stops[1].world);
        }
        return details;
    }
}
