// What passes between the page, its workers and the C glue.

export interface InputFile {
    name: string;
    bytes: Uint8Array;
}

export interface Fact {
    name: string;
    value: string;
}

/** Only a run has more than one level. */
export interface Place {
    level: number;
    tick: number;
}

export interface Span {
    first: number;
    last: number;
}

export interface Body {
    index: number;
    generation: number;
    name?: string;
}

export interface Description {
    kind: "snapshot" | "recording" | "run";
    dimensions: 2 | 3;
    tickRate: number;
    unitsPerMetre: number;
    gravity: number[];
    hasEndMark: boolean;
    levels: Span[];
    facts: Fact[];
    notes: Fact[];
}

export interface Attempt {
    isForeign: boolean;
    lacksFile: boolean;
    /** Empty if it opened. */
    message: string;
    /** Which files are its levels or its base. */
    needs: number[];
}

export interface Standing extends Place {
    hash: string;
    atEnd: boolean;
    failure?: { diverged: boolean; message: string; tick?: number };
}

export type FieldValue = string | FieldValue[] | { [name: string]: FieldValue };

export interface Inspection {
    name?: string;
    records: { table: string; index: number; fields: Record<string, FieldValue> }[];
}

export interface Difference {
    path: string;
    a: string;
    b: string;
    body?: Body;
}

export interface Comparison {
    count: number;
    /** The first few. */
    differences: Difference[];
}

// ---- Drawing

/** idem_draw_role, and one more. */
export const Role = {
    static: 0,
    kinematic: 1,
    awake: 2,
    asleep: 3,
    sensor: 4,
    contact: 6,
    joint: 8,
    rod: 9,
    particle: 10,
    character: 100,
} as const;

/** The kinds of idem_geometry_kind that have no asset. */
export const Kind = { ball: 1, capsule: 2, box: 3, cylinder: 6 } as const;

/** Where a part's numbers are. `asset` is 0 or a key of `Scenery.assets`. */
export const Part = {
    body: 0,
    generation: 1,
    role: 2,
    kind: 3,
    asset: 4,
    position: 5,
    rotation: 8,
    size: 12,
    length: 15,
} as const;

/** A mark whose ends are the same is a point. */
export const Mark = { role: 0, from: 1, to: 4, length: 7 } as const;

export const Vertex = { position: 0, normal: 3, material: 6, grain: 7, length: 8 } as const;

export interface Piece {
    vertices: Float32Array;
    edges: Float32Array;
    isGround: boolean;
}

/** The changes to the assets and their pieces since the last frame. */
export interface Scenery {
    assets: Map<number, string[]>;
    pieces: Map<string, Piece>;
    droppedAssets: number[];
    droppedPieces: string[];
}

export interface View extends Place {
    hash: string;
    parts: Float64Array;
    marks: Float64Array;
    result: Fact[];
    /** Why the tick that was asked for was not reached. */
    failure?: string;
}

export interface Details {
    /** One for each replay. */
    inspections?: Inspection[];
    comparison?: Comparison;
}

export interface Frame {
    views: View[];
    scenery: Scenery;
    details?: Details;
}

// ---- Opening and checking

export interface Opened extends Description {
    name: string;
    /** Its own file and any base, and its levels. */
    files: InputFile[];
    levelFiles: InputFile[];
}

export interface Refusal {
    message: string;
    /** If more files would open it, those of these files that it will then need. */
    waiting?: InputFile[];
    /** Whether the file is none of Idem's. */
    isForeign: boolean;
}

export interface Verdict {
    state: "checking" | "matches" | "diverged" | "failed";
    ticks: number;
    /** The last place that matched, or the first that did not. */
    place: Place;
    hash: string;
    reason?: string;
}

export interface Report {
    verdicts: Verdict[];
    /** How many states both replays had so far. */
    compared: number;
    firstDifference?: Place & Comparison;
}

export interface Source {
    engine: WebAssembly.Module;
    files: InputFile[];
    levels: InputFile[];
}

export interface FrameRequest {
    place: Place;
    /** Whether this is the timeline's end, where a recording's last commands are applied too. */
    isLast: boolean;
    /** For each replay, where it stops matching, if that is known. */
    faults: (Place | undefined)[];
    contacts: boolean;
    details: boolean;
    body?: Body;
}

export type Request = ({ type: "open" | "check" } & Source) | ({ type: "frame" } & FrameRequest);

export type Answer =
    | { type: "opened"; replays: Opened[] }
    | { type: "refused"; refusal: Refusal }
    | { type: "frame"; frame: Frame }
    | { type: "report"; report: Report }
    | { type: "crashed"; message: string };

export function comparePlaces(a: Place, b: Place): number {
    return a.level - b.level || a.tick - b.tick;
}

export function haveSameBytes(a: InputFile, b: InputFile): boolean {
    return a.bytes.length === b.bytes.length && a.bytes.every((byte, at) => byte === b.bytes[at]);
}

export function isBad({ state }: Verdict): boolean {
    return state === "diverged" || state === "failed";
}
