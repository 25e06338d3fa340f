// The scenes that the tests record, and the colours by which their bodies are found.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { build, scratch } from "./browser.mjs";

/** @param {string[]} args */
export function idem(...args) {
    return execFileSync(`${build}/idem`, args, { encoding: "utf8" });
}

/**
 * Records a scene natively.
 * @param {string} name
 * @param {object} scene
 * @returns {{path: string, snapshot: string, hashes: string[], trace: any[]}}
 */
export function record(name, scene) {
    const [json, path, snapshot, lines] = ["json", "idr", "ids", "jsonl"].map((end) => `${scratch}/${name}.${end}`);
    writeFileSync(json, JSON.stringify(scene));
    idem("run", json, "--record", path, "--save", snapshot, "--trace", lines);
    const trace = readFileSync(lines, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    return { path, snapshot, trace, hashes: trace.map(({ hash }) => hash) };
}

/**
 * In 2D a colour is exact.
 * @param {number} hex
 * @returns {import("./browser.mjs").Tint}
 */
export function exactly(hex) {
    return (colour) => colour.every((value, i) => Math.abs(value - ((hex >> (16 - 8 * i)) & 255)) <= 6);
}

/**
 * Light and shade keep a colour's hue. The sky is never this saturated.
 * @param {number} degrees
 * @returns {import("./browser.mjs").Tint}
 */
export function hued(degrees, within = 4) {
    return ([r, g, b]) => {
        const [high, low] = [Math.max(r, g, b), Math.min(r, g, b)];
        const sixths =
            high === r ? (g - b) / (high - low) : high === g ? 2 + (b - r) / (high - low) : 4 + (r - g) / (high - low);
        return high - low > 0.36 * high && Math.abs(((60 * sixths - degrees + 540) % 360) - 180) <= within;
    };
}

/** Bodies take these in turn. */
export const COLOURS = [0xe8604c, 0xf2a93b, 0x3d8fd6, 0xf3d250, 0x9b6fd0, 0xe87fa8, 0x35b5a4];
export const HUES = [9, 36, 207, 47, 268, 340, 170];

/**
 * @param {string} name
 * @param {number[]} position
 * @param {object} shape
 */
const body = (name, position, shape, more = {}) => ({ name, position, shapes: [shape], can_sleep: false, ...more });
const fixed = { type: "static" };

/** @param {number} dimensions */
const ballField = (dimensions) => ({
    type: "sdf",
    cell_size: 0.125,
    min: Array(dimensions).fill(-1.25),
    max: Array(dimensions).fill(1.25),
    field: { type: "ball", radius: 1 },
});

/** @param {number} dimensions */
const bricks = (dimensions) => ({
    type: dimensions === 2 ? "bitmask" : "voxels",
    cell_size: dimensions === 2 ? 1 / 32 : 1 / 8,
    size: dimensions === 2 ? [96, 64] : [24, 16, 4],
    materials: [{}, {}, {}, {}, {}],
    solid: [{ min: Array(dimensions).fill(0), size: dimensions === 2 ? [96, 64] : [24, 16, 4], material: 5 }],
});

/** @param {number} dimensions */
function ropes(dimensions) {
    /** @param {number[]} point */
    const at = (...point) => [...point, 0].slice(0, dimensions);
    return {
        dimensions,
        ticks: 2,
        gravity: at(0, 0),
        bodies: [body("bob", at(3, 2), { type: "ball", radius: 0.1 })],
        joints: [{ type: "hinge", b: "bob", anchor: at(0, 2), ...(dimensions === 3 && { axis: [0, 0, 1] }) }],
        rods: [{ points: [at(0, 0), at(3, 1)], segments: 4, radius: 0.1 }],
        swarms: [{ name: "sparks" }],
        actions: [{ tick: 0, do: "emit", swarm: "sparks", position: at(2.5, 0.2), radius: 0.2, lifetime: 9 }],
    };
}

export const scenes = {
    shapes2: {
        dimensions: 2,
        ticks: 10,
        gravity: [0, 0],
        bodies: [
            body("box", [0, 3], { type: "box", half_extents: [1, 0.75] }),
            body("ball", [2.5, 3], { type: "ball", radius: 1 }),
            body("capsule", [5, 3], { type: "capsule", radius: 0.6, half_length: 0.5 }, { angle: 0.7 }),
            body("hull", [6.5, 2], {
                type: "hull",
                points: [
                    [0, 0],
                    [2, 0],
                    [0, 2],
                ],
            }),
            body("wall", [-1, -1], bricks(2), fixed),
            body("mound", [3.75, 0], ballField(2), fixed),
            body(
                "chain",
                [5.5, -0.75],
                {
                    type: "chain",
                    points: [
                        [0, 0],
                        [3, 0],
                    ],
                },
                fixed,
            ),
        ],
        characters: [{ name: "hero", position: [7, 0.6], shape: { type: "box", half_extents: [0.5, 0.8] } }],
        actions: [
            { tick: 4, do: "carve", body: "wall", position: [0.9, 1], shape: { type: "ball", radius: 1 } },
            { tick: 4, do: "carve", body: "mound", position: [3.75, 1], shape: { type: "box", half_extents: [2, 1] } },
        ],
    },
    shapes3: {
        dimensions: 3,
        ticks: 1,
        gravity: [0, 0, 0],
        bodies: [
            body("ball", [0, 3, 0], { type: "ball", radius: 1 }),
            body("box", [3, 3, 0], { type: "box", half_extents: [0.8, 0.6, 0.5] }),
            body("capsule", [6, 3, 0], { type: "capsule", radius: 0.5, half_length: 0.6 }),
            body("cylinder", [0, 0, 0], { type: "cylinder", radius: 0.7, half_length: 0.8 }),
            body("hull", [2.5, -1, 0], {
                type: "hull",
                points: [
                    [0, 0, 0],
                    [2, 0, 0],
                    [0, 2, 0],
                    [0, 0, 2],
                ],
            }),
            body("rock", [6, 0, 0], ballField(3)),
        ],
        characters: [
            { name: "hero", position: [8.5, 1.5, 0], shape: { type: "capsule", radius: 0.4, half_length: 0.6 } },
        ],
    },
    grounds3: {
        dimensions: 3,
        ticks: 10,
        bodies: [
            body("wall", [0, 2, 0], bricks(3), fixed),
            body("mound", [5, 3, 0], ballField(3), { ...fixed, rotation: [-1, 0, 0, 1] }), // its grass faces away
            body(
                "lawn",
                [0, 0, 0],
                {
                    type: "height_field",
                    cell_size: 1,
                    heights: [
                        [0, 0, 0],
                        [0, 0.1, 0],
                        [0, 0, 0],
                    ],
                },
                fixed,
            ),
            body(
                "sail",
                [4, -1, 0],
                {
                    type: "mesh",
                    vertices: [
                        [0, 0, 0],
                        [2, 0, 0],
                        [0, 2, 0],
                    ],
                    triangles: [[0, 1, 2]],
                },
                { type: "kinematic" },
            ),
        ],
        actions: [
            {
                tick: 4,
                do: "carve",
                body: "wall",
                position: [3, 3, 0],
                shape: { type: "box", half_extents: [1.5, 2, 2] },
            },
            {
                tick: 4,
                do: "carve",
                body: "mound",
                position: [5, 4, 0],
                shape: { type: "box", half_extents: [2, 1.4, 2] },
            },
        ],
    },
    /** A crate rests on a floor 900 km out, and a stray is left at the origin. */
    far: {
        dimensions: 3,
        ticks: 5,
        bodies: [
            body("crate", [9e5, 0.25, 0], { type: "box", half_extents: [0.25, 0.25, 0.25] }),
            body("floor", [9e5, -0.1, 0], { type: "box", half_extents: [1.5, 0.1, 1.5] }, fixed),
            body("stray", [0, 0, 0], { type: "ball", radius: 0.1 }),
            body("gate", [9e5 + 1, 0.5, 0], { type: "box", half_extents: [0.3, 0.4, 0.3], sensor: true }, fixed),
            body("marble", [9e5 - 1, 0.1, 0], { type: "ball", radius: 0.1 }),
        ],
    },
    /** Gravity is along +y, as in a game in pixels. Then the crate jumps 900 km, to between two floats. */
    screen: {
        dimensions: 2,
        ticks: 1,
        gravity: [0, 10],
        bodies: [
            body("post", [0.8, 0.4], { type: "box", half_extents: [0.1, 0.1] }, { gravity_scale: 0 }),
            body("crate", [0, 0], { type: "box", half_extents: [0.1, 0.1] }, { gravity_scale: 0 }),
        ],
        actions: [{ tick: 0, do: "set_pose", body: "crate", position: [900000.43, 0] }],
    },
    zUp: {
        dimensions: 3,
        ticks: 1,
        gravity: [0, 0, -10],
        bodies: [
            body("low", [0, 0, 0], { type: "ball", radius: 0.5 }),
            body("high", [0, 0, 2], { type: "ball", radius: 0.5 }),
        ],
    },
    /** A wall of bricks, with holes at these places. */
    wall: (/** @type {number[][]} */ ...holes) => ({
        dimensions: 2,
        ticks: 2,
        bodies: [
            body("wall", [0, 0], { ...bricks(2), size: [512, 64], solid: [{ min: [0, 0], size: [512, 64] }] }, fixed),
        ],
        actions: holes.map((position) => ({
            tick: 1,
            do: "carve",
            body: "wall",
            position,
            shape: { type: "ball", radius: 0.3 },
        })),
    }),
    ropes2: ropes(2),
    ropes3: ropes(3),
    /** A crate slides at 1 m/s beside one that stands still. */
    slide: (/** @type {object[]} */ ...actions) => ({
        dimensions: 2,
        ticks: 700,
        gravity: [0, 0],
        bodies: [
            body("post", [4, 2], { type: "box", half_extents: [0.5, 0.5] }),
            body("crate", [0, 0], { type: "box", half_extents: [0.5, 0.5] }, { velocity: [1, 0] }),
        ],
        actions,
    }),
    long: {
        dimensions: 2,
        ticks: 4000,
        sleep: false,
        bodies: [
            { type: "static", shapes: [{ type: "box", half_extents: [30, 0.5] }] },
            ...Array.from({ length: 200 }, (_, i) => ({
                position: [(i % 40) * 1.2 - 24, 1 + Math.floor(i / 40)],
                shapes: [{ type: "box", half_extents: [0.5, 0.5] }],
            })),
        ],
    },
};
