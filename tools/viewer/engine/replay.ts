// An open replay, and the choice of the files that are replays among those that were given.
import { haveSameBytes } from "../protocol.ts";
import type { Attempt, Description, InputFile, Opened, Place, Refusal, Source, Standing } from "../protocol.ts";
import type { Engine } from "./engine.ts";

export class Replay {
    readonly info: Opened;

    constructor(
        readonly engine: Engine,
        readonly handle: number,
        file: InputFile,
        needed: InputFile[],
    ) {
        engine.glue.describe_replay(handle);
        const description = engine.json() as Description;
        const [bases, levelFiles] = description.kind === "run" ? [[], needed] : [needed, []];
        this.info = { ...description, name: file.name, files: [file, ...bases], levelFiles };
    }

    world(): number {
        return this.engine.glue.replay_world(this.handle);
    }

    standing(): Standing {
        this.engine.glue.locate_replay(this.handle);
        return this.engine.json() as Standing;
    }

    step(): Standing {
        return this.move(() => this.engine.glue.step_replay(this.handle));
    }

    seek(place: Place): Standing {
        return this.move(() => this.engine.glue.seek_replay(this.handle, place.level, place.tick));
    }

    // A game that traps, as on a failed assertion, fails at that tick.
    private move(act: () => void): Standing {
        try {
            act();
            return this.standing();
        } catch (error) {
            if (!(error instanceof WebAssembly.RuntimeError)) {
                throw error;
            }
            const message = `the game or the engine crashed (${error.message})`;
            return { ...this.standing(), failure: { diverged: false, message } };
        }
    }
}

interface Tried extends Attempt {
    file: InputFile;
    /** 0 if it did not open. */
    handle: number;
}

function refusal(message: string): Refusal {
    return { message, isForeign: false };
}

/** Damage comes first, since no further file mends it. */
function refusalOf(chosen: Tried[], useful: InputFile[]): Refusal | undefined {
    const failures = chosen.filter(({ handle }) => handle === 0);
    const failed =
        failures.find(({ isForeign, lacksFile }) => !isForeign && !lacksFile) ??
        failures.find(({ lacksFile }) => lacksFile) ??
        failures.at(0);
    if (!failed) {
        return undefined;
    }
    const { file, message, isForeign, lacksFile } = failed;
    const advice = isForeign ? " The viewer takes recordings, runs and snapshots." : "";
    return {
        message: `${file.name} does not open: ${message}.${advice}`,
        isForeign,
        waiting: lacksFile ? useful : undefined,
    };
}

/** Every file must be a replay, or the level or base of one. */
export function openReplays(engine: Engine, { files, levels }: Source): Replay[] | Refusal {
    const all = [...files, ...levels];
    all.forEach((file) => engine.addFile(file.bytes));
    const tried = files.map((file, index): Tried => {
        const handle = engine.glue.open_replay(index);
        return { file, handle, ...(engine.json() as Attempt) };
    });
    const needed = new Set(tried.flatMap((attempt) => attempt.needs));
    let chosen = tried.filter((_, index) => !needed.has(index));
    if (chosen.length > 2) {
        // Two replays may each have brought the same base.
        chosen = chosen.filter(({ file }) => ![...needed].some((index) => haveSameBytes(file, all[index])));
    }

    const useful = files.filter((_, index) => needed.has(index) || !tried[index].isForeign);
    const refused = refusalOf(chosen, useful);
    if (refused) {
        return refused;
    }
    if (chosen.length > 2) {
        return refusal(`These are ${chosen.length} replays, and the viewer compares two at most.`);
    }
    const replays = chosen.map(({ file, handle, needs }) => {
        const neededFiles = needs.map((index) => all[index]);
        return new Replay(engine, handle, file, neededFiles);
    });
    const [a, b = a] = replays.map((replay) => replay.info);
    if (a.dimensions !== b.dimensions) {
        return refusal(`${a.name} is ${a.dimensions}D and ${b.name} is ${b.dimensions}D, so they do not compare.`);
    }
    return replays;
}
