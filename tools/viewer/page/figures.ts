// A frame's parts as models with their places.
import { Box3, Matrix4, Quaternion, Vector3 } from "three";
import { Kind, Part, Role } from "../protocol.ts";
import type { Body } from "../protocol.ts";
import type { Model, Models } from "./models.ts";
import type { Placement } from "./placement.ts";

export interface Figure {
    model: Model;
    /** On the stage. */
    matrix: Matrix4;
    role: number;
    /** Rods and particles have none. */
    body?: Body;
}

/** In 2D, what lies over what. */
const DEPTHS = new Map<number, number>([
    [Role.static, 0],
    [Role.sensor, 0.5],
    [Role.kinematic, 1],
    [Role.character, 3],
    [Role.rod, 4],
    [Role.particle, 5],
]);
const DEPTH_OF_DYNAMIC = 2;

export function figuresOf(parts: Float64Array, models: Models, { toStage, isFlat }: Placement): Figure[] {
    const figures: Figure[] = [];
    const [position, rotation, size] = [new Vector3(), new Quaternion(), new Vector3()];
    for (let at = 0; at < parts.length; at += Part.length) {
        const [role, kind, asset] = [parts[at + Part.role], parts[at + Part.kind], parts[at + Part.asset]];
        position.fromArray(parts, at + Part.position);
        rotation.fromArray(parts, at + Part.rotation);
        size.fromArray(parts, at + Part.size);
        const halfLength = kind === Kind.capsule ? size.y / size.x : 0;
        if (kind === Kind.capsule) {
            size.y = size.x;
        }
        if (isFlat) {
            position.z = DEPTHS.get(role) ?? DEPTH_OF_DYNAMIC;
            size.z = 1;
        }
        const matrix = new Matrix4().compose(position, rotation, size).premultiply(toStage);
        const generation = parts[at + Part.generation];
        const body = generation === 0 ? undefined : { index: parts[at + Part.body], generation };
        for (const model of asset === 0 ? models.ofPrimitive(kind, role, halfLength) : models.ofAsset(asset)) {
            figures.push({ model, matrix, role, body });
        }
    }
    return figures;
}

export function isOfBody({ body }: Figure, other: Body | undefined): boolean {
    return body !== undefined && body.index === other?.index && body.generation === other.generation;
}

export function boundsOf(figures: Figure[]): Box3 {
    const [all, one] = [new Box3(), new Box3()];
    for (const { model, matrix } of figures) {
        all.union(one.copy(model.geometry.boundingBox ?? one.makeEmpty()).applyMatrix4(matrix));
    }
    return all;
}

/** The figures that have no twin among the others: the same model in the same place. */
export function without(figures: Figure[], others: Figure[]): Figure[] {
    const keyOf = ({ model, matrix }: Figure) =>
        matrix.elements[12] + Math.PI * matrix.elements[13] + model.geometry.id;
    const places = new Map<number, Figure[]>();
    for (const other of others) {
        const key = keyOf(other);
        if (!places.get(key)?.push(other)) {
            places.set(key, [other]);
        }
    }
    const hasTwin = (figure: Figure) =>
        places.get(keyOf(figure))?.some(({ model, matrix }) => model === figure.model && matrix.equals(figure.matrix));
    return figures.filter((figure) => !hasTwin(figure));
}

function quantile(values: number[], share: number): number {
    return Float64Array.from(values).sort()[Math.floor((values.length - 1) * share)];
}

/** Leaves out the few that are far from all the rest, as one is that fell off the map. */
function withoutStrays(figures: Figure[], metre: number): Figure[] {
    const centres = figures.map((figure) => boundsOf([figure]).getCenter(new Vector3()));
    const median = (axis: "x" | "y" | "z") =>
        quantile(
            centres.map((centre) => centre[axis]),
            0.5,
        );
    const middle = new Vector3(median("x"), median("y"), median("z"));
    const distances = centres.map((centre) => centre.distanceTo(middle));
    const limit = 5 * quantile(distances, 0.8) + 20 * metre;
    return figures.filter((_, index) => distances[index] <= limit);
}

/** The terrain and what can move, with their near surroundings. */
export function boundsOfInterest(figures: Figure[], metre: number): Box3 {
    const solids = figures.filter((figure) => figure.role !== Role.sensor);
    const fixed = solids.filter((figure) => figure.role === Role.static);
    const core = boundsOf(
        withoutStrays(
            solids.filter(({ role, model }) => role !== Role.static || model.isTerrain),
            metre,
        ),
    );
    if (core.isEmpty()) {
        return boundsOf(fixed.length > 0 ? fixed : figures);
    }
    const near = core.clone().expandByScalar(Math.max(core.getSize(new Vector3()).length() / 8, 5 * metre));
    return fixed.reduce((all, figure) => all.union(boundsOf([figure]).intersect(near)), core);
}
