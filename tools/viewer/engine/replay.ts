// An open replay, and the choice of the files that are replays among those that were given.
import type { Attempt, Description, InputFile, Opened, Place, Refusal, Source, Standing } from "../protocol.ts";
import type { Engine } from "./engine.ts";

export class Replay {
    readonly info: Opened;

    constructor(
        readonly engine: Engine,
        readonly handle: number,
        files: InputFile[],
        levelFiles: InputFile[],
    ) {
        engine.glue.describe_replay(handle);
        this.info = {
            ...(engine.json() as Description),
            name: files[0].name,
            tickRate: engine.glue.tick_rate(this.world()),
            unitsPerMetre: engine.glue.units_per_metre(this.world()),
            files,
            levelFiles,
        };
    }

    world(): number {
        return this.engine.glue.replay_world(this.handle);
    }

    standing(): Standing {
        this.engine.glue.locate_replay(this.handle);
        return this.engine.json() as Standing;
    }

    step(): Standing {
        this.engine.glue.step_replay(this.handle);
        return this.standing();
    }

    seek(place: Place): Standing {
        this.engine.glue.seek_replay(this.handle, place.level, place.tick);
        return this.standing();
    }
}

function refusal(message: string, attempt?: Attempt): Refusal {
    return { message, lacksFile: attempt?.lacksFile ?? false, isForeign: attempt?.isForeign ?? false };
}

/** Every file must be a replay, or the level or base of one. */
export function openReplays(engine: Engine, { files, levels }: Source): Replay[] | Refusal {
    const all = [...files, ...levels];
    all.forEach((file) => engine.addFile(file.bytes));
    const tried = files.map((file, index) => {
        const handle = engine.glue.open_replay(index);
        return { file, handle, ...(engine.json() as Attempt) };
    });
    const needed = new Set(tried.flatMap((attempt) => attempt.needs));
    const chosen = tried.filter((_, index) => !needed.has(index));

    const failures = chosen.filter((attempt) => attempt.handle === 0);
    const failed = failures.find((attempt) => !attempt.isForeign) ?? failures.at(0);
    if (failed) {
        const advice = failed.isForeign ? " The viewer takes recordings, runs and snapshots." : "";
        return refusal(`${failed.file.name} does not open: ${failed.message}.${advice}`, failed);
    }
    if (chosen.length > 2) {
        return refusal(`These are ${chosen.length} replays, and the viewer compares two at most.`);
    }
    const replays = chosen.map(({ file, handle, needs }) => {
        const isBase = (index: number) => index < files.length && !tried[index].isForeign;
        const pick = (bases: boolean) => needs.filter((index) => isBase(index) === bases).map((index) => all[index]);
        return new Replay(engine, handle, [file, ...pick(true)], pick(false));
    });
    const [a, b = a] = replays.map((replay) => replay.info);
    if (a.dimensions !== b.dimensions) {
        return refusal(`${a.name} is ${a.dimensions}D and ${b.name} is ${b.dimensions}D, so they do not compare.`);
    }
    return replays;
}
