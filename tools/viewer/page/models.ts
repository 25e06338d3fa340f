// The meshes and edges that parts are drawn with: primitives of unit size, and the pieces of assets.
import {
    BoxGeometry,
    BufferAttribute,
    BufferGeometry,
    CapsuleGeometry,
    Color,
    CylinderGeometry,
    EdgesGeometry,
    Shape,
    ShapeGeometry,
    SphereGeometry,
    Vector2,
    Vector3,
} from "three";
import { Kind, Role, Vertex } from "../protocol.ts";
import type { Piece, Scenery } from "../protocol.ts";
import { cellColour, groundColour, WHITE } from "./palette.ts";
import type { Placement } from "./placement.ts";

export interface Model {
    geometry: BufferGeometry;
    /** The ends of segments. */
    edges: ArrayLike<number>;
    /** A curved solid's edges are drawn only if it is chosen, a sensor or a ghost. */
    isCurved: boolean;
    /** Terrain has colours of its own, and anything else takes its body's. */
    isTerrain: boolean;
}

const ROUND_SIDES = 32;
const TINY_SIDES = 10; // of particles and rods
const NO_EDGES: number[] = [];

function paint(geometry: BufferGeometry, colourOf: (vertex: number) => Color = () => WHITE): BufferGeometry {
    const colours = new BufferAttribute(new Float32Array(geometry.getAttribute("position").count * 3), 3);
    for (let vertex = 0; vertex < colours.count; vertex++) {
        colourOf(vertex).toArray(colours.array, vertex * 3);
    }
    geometry.computeBoundingBox();
    return geometry.setAttribute("color", colours);
}

/** The outline of a capsule of radius 1, and so of a circle. */
function stadium(halfLength: number, sides: number): Vector2[] {
    const half = Array.from({ length: sides / 2 + 1 }, (_, i) => (2 * Math.PI * i) / sides).map(
        (angle) => new Vector2(Math.cos(angle), Math.sin(angle) + halfLength),
    );
    return [...half, ...half.map((point) => point.clone().negate())];
}

function loop(points: Vector2[], place: (point: Vector2) => number[] = ({ x, y }) => [x, y, 0]): number[] {
    return points.flatMap((point, i) => [...place(point), ...place(points[(i + 1) % points.length])]);
}

function flatPrimitive(kind: number, halfLength: number, isTiny: boolean): Model {
    const square = [new Vector2(-1, -1), new Vector2(1, -1), new Vector2(1, 1), new Vector2(-1, 1)];
    const isRound = kind === Kind.ball || kind === Kind.capsule;
    const outline = isRound ? stadium(halfLength, isTiny ? TINY_SIDES : ROUND_SIDES) : square;
    const spoke = kind === Kind.ball ? [0, 0, 0, 1, 0, 0] : [];
    const geometry = paint(new ShapeGeometry(new Shape(outline)));
    return { geometry, edges: isTiny ? NO_EDGES : [...loop(outline), ...spoke], isCurved: false, isTerrain: false };
}

// Two of its quarters are darker, so that it is seen to roll.
function beachBall(): BufferGeometry {
    const geometry = new SphereGeometry(1, 24, 16).toNonIndexed();
    const position = geometry.getAttribute("position");
    const dark = new Color(0.66, 0.66, 0.66);
    return paint(geometry, (vertex) => {
        const corners = [0, 1, 2].map((corner) => vertex - (vertex % 3) + corner);
        const sum = (axis: number) => corners.reduce((total, at) => total + position.getComponent(at, axis), 0);
        return sum(0) * sum(2) > 0 ? dark : WHITE;
    });
}

function solidPrimitive(kind: number, halfLength: number, isTiny: boolean): Model {
    const sides = isTiny ? TINY_SIDES : ROUND_SIDES;
    if (kind === Kind.box || kind === Kind.cylinder) {
        const geometry = paint(kind === Kind.box ? new BoxGeometry(2, 2, 2) : new CylinderGeometry(1, 1, 2, sides));
        const edges = isTiny ? NO_EDGES : new EdgesGeometry(geometry, 30).getAttribute("position").array;
        return { geometry, edges, isCurved: false, isTerrain: false };
    }
    if (isTiny) {
        return { geometry: paint(new SphereGeometry(1, sides, 6)), edges: NO_EDGES, isCurved: true, isTerrain: false };
    }
    const outline = stadium(halfLength, sides);
    const waist = loop(stadium(0, sides), ({ x, y }) => [x, 0, y]);
    return {
        geometry: kind === Kind.ball ? beachBall() : paint(new CapsuleGeometry(1, 2 * halfLength, 6, 20)),
        edges: [...loop(outline), ...loop(outline, ({ x, y }) => [0, y, x]), ...waist],
        isCurved: true,
        isTerrain: false,
    };
}

function pieceModel({ vertices, edges, isGround }: Piece, up: Vector3): Model {
    const count = vertices.length / Vertex.length;
    const attribute = (offset: number) => {
        const values = new Float32Array(count * 3);
        for (let i = 0; i < values.length; i++) {
            values[i] = vertices[Math.floor(i / 3) * Vertex.length + offset + (i % 3)];
        }
        return new BufferAttribute(values, 3);
    };
    const geometry = new BufferGeometry();
    geometry.setAttribute("position", attribute(Vertex.position)).setAttribute("normal", attribute(Vertex.normal));
    const isGrid = vertices[Vertex.material] > 0;
    const [colour, normal] = [new Color(), new Vector3()];
    paint(geometry, (vertex) => {
        const at = vertex * Vertex.length;
        if (isGrid) {
            return cellColour(vertices[at + Vertex.material], vertices[at + Vertex.grain], colour);
        }
        return isGround ? groundColour(normal.fromArray(vertices, at + Vertex.normal).dot(up), colour) : WHITE;
    });
    return { geometry, edges, isCurved: false, isTerrain: isGrid || isGround };
}

export class Models {
    private readonly primitives = new Map<string, Model[]>();
    private readonly pieces = new Map<string, Model>();
    private readonly assets = new Map<number, Model[]>();

    constructor(private readonly placement: Placement) {}

    update({ assets, pieces, droppedAssets, droppedPieces }: Scenery): void {
        for (const [key, piece] of pieces) {
            if (piece.vertices.length > 0) {
                this.pieces.set(key, pieceModel(piece, this.placement.up));
            }
        }
        for (const [id, keys] of assets) {
            this.assets.set(
                id,
                keys.flatMap((key) => this.pieces.get(key) ?? []),
            );
        }
        droppedAssets.forEach((id) => this.assets.delete(id));
        for (const key of droppedPieces) {
            this.pieces.get(key)?.geometry.dispose();
            this.pieces.delete(key);
        }
    }

    ofAsset(id: number): Model[] {
        return this.assets.get(id) ?? [];
    }

    /** A capsule's half length is in radii. */
    ofPrimitive(kind: number, role: number, halfLength: number): Model[] {
        const isTiny = role === Role.particle || role === Role.rod;
        const key = `${kind} ${halfLength.toPrecision(3)} ${isTiny}`;
        let models = this.primitives.get(key);
        if (!models) {
            models = [(this.placement.isFlat ? flatPrimitive : solidPrimitive)(kind, halfLength, isTiny)];
            this.primitives.set(key, models);
        }
        return models;
    }

    dispose(): void {
        [...this.pieces.values(), ...[...this.primitives.values()].flat()].forEach((model) => model.geometry.dispose());
    }
}
