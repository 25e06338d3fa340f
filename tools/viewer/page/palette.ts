// The colours of the world, which are those of `idem render`.
import { Color, MathUtils } from "three";
import { Role } from "../protocol.ts";

const colours = (...values: number[]) => values.map((value) => new Color(value));

const BRIGHT = colours(0xe8604c, 0xf2a93b, 0x3d8fd6, 0xf3d250, 0x9b6fd0, 0xe87fa8, 0x35b5a4);
const ASLEEP = BRIGHT.map((colour) => colour.clone().lerp(new Color(0xb8bcc4), 0.35));
const PARTICLE = 0xf2600c;
// Earth, grass, stone, sand, brick, bedrock, wood and snow.
const CELLS = colours(0xa9805a, 0x74b050, 0xa5a7ab, 0xe2c88c, 0xc0614a, 0x5a5d69, 0x7a5236, 0xeef3f7);
const BY_ROLE = new Map<number, Color>([
    [Role.static, new Color(0x9aa3ad)],
    [Role.kinematic, new Color(0x4f6d9a)],
    [Role.sensor, new Color(0x14a3c7)],
    [Role.particle, new Color(PARTICLE)],
    [Role.rod, new Color(0x8a4b1f)],
]);

export const WHITE = new Color(0xffffff);
export const Ink = {
    outline: 0x2b2f3a,
    sensor: 0x14a3c7,
    particle: PARTICLE,
    joint: 0x1d2a66,
    contact: 0xe0102f,
    ghost: 0xb31fd1,
    litGhost: 0xe86bff,
    chosen: 0xffffff,
};

export function partColour(role: number, bodyIndex = 0): Color {
    const choices = role === Role.asleep ? ASLEEP : BRIGHT;
    return BY_ROLE.get(role) ?? choices[bodyIndex % choices.length];
}

export function cellColour(material: number, grain: number, into: Color): Color {
    return into.copy(CELLS[(material - 1) % CELLS.length]).multiplyScalar(1 + 0.07 * grain);
}

/** Grass where it is level, and earth where it is steep. */
export function groundColour(upness: number, into: Color): Color {
    return into.lerpColors(CELLS[0], CELLS[1], MathUtils.clamp((upness - 0.72) * 6, 0, 1));
}
