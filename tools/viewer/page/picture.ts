// The scene that three.js draws, in two dimensions or in three.
import {
    DirectionalLight,
    DoubleSide,
    GreaterDepth,
    HemisphereLight,
    MeshBasicMaterial,
    MeshLambertMaterial,
    Scene,
    Vector3,
} from "three";
import type { Color, Material, Matrix4, MeshBasicMaterialParameters, Raycaster } from "three";
import { Mark, Role } from "../protocol.ts";
import type { Body } from "../protocol.ts";
import { Dots, edgesOf, Lines, Solids } from "./batches.ts";
import { isOfBody, without } from "./figures.ts";
import type { Figure } from "./figures.ts";
import { Ink, partColour, WHITE } from "./palette.ts";

const TOWARDS_SUN = new Vector3(-0.45, 1, 0.6).normalize();
const OUTLINE_LIFT = 0.1;

// Squares of a metre, in the shape's own frame, that fade out before they would shimmer.
function addSquares(material: Material, metre: { value: number }): Material {
    material.onBeforeCompile = (shader) => {
        shader.uniforms.metre = metre;
        shader.vertexShader = `uniform float metre; varying vec3 metres;\n${shader.vertexShader}`.replace(
            "#include <begin_vertex>",
            `$&\n vec3 size = vec3(length(instanceMatrix[0].xyz), length(instanceMatrix[1].xyz), length(instanceMatrix[2].xyz));
            metres = position * size / metre - normal * 0.013;`,
        );
        shader.fragmentShader = `varying vec3 metres;\n${shader.fragmentShader}`.replace(
            "#include <color_fragment>",
            `$&\n float isOdd = mod(dot(floor(metres), vec3(1.0)), 2.0);
            diffuseColor.rgb *= 1.0 + (isOdd - 0.5) * 0.13 * max(1.0 - 2.0 * length(fwidth(metres)), 0.0);`,
        );
    };
    return material;
}

function splitMarks(marks: Float64Array, toStage: Matrix4, wanted: (role: number) => boolean): [number[], number[]] {
    const [lines, dots]: number[][] = [[], []];
    const [from, to] = [new Vector3(), new Vector3()];
    for (let at = 0; at < marks.length; at += Mark.length) {
        if (wanted(marks[at + Mark.role])) {
            from.fromArray(marks, at + Mark.from).applyMatrix4(toStage);
            to.fromArray(marks, at + Mark.to).applyMatrix4(toStage);
            if (from.equals(to)) {
                dots.push(...from);
            } else {
                lines.push(...from, ...to);
            }
        }
    }
    return [lines, dots];
}

// A piece of terrain differs as a whole, but most of its contour may be the same in both.
function ghostEdges(ghosts: Figure[], figures: Figure[], others: Figure[]): Float32Array {
    const isTerrain = ({ model }: Figure) => model.isTerrain;
    const edges = edgesOf(ghosts);
    if (!ghosts.some(isTerrain)) {
        return edges;
    }
    const segments = (ends: Float32Array) =>
        Array.from({ length: ends.length / 6 }, (_, i) => ends.subarray(6 * i, 6 * i + 6));
    const keyOf = (segment: Float32Array) => segment.reduce((key, value) => key * Math.E + value, 0);
    const shared = new Set(segments(edgesOf(without(figures.filter(isTerrain), others))).map(keyOf));
    return new Float32Array(segments(edges).flatMap((segment) => (shared.has(keyOf(segment)) ? [] : [...segment])));
}

export class Picture {
    readonly scene = new Scene();
    readonly metre = { value: 1 };
    private readonly sun = new DirectionalLight(0xfff3e0, 2);
    private readonly solids: Record<"plain" | "squared" | "sensors" | "ghosts" | "buried", Solids>;
    private readonly lines: Record<
        "outlines" | "sensors" | "ghosts" | "halo" | "chosen" | "joints" | "contacts",
        Lines
    >;
    private readonly dots = {
        joints: new Dots({ colour: Ink.joint, width: 5, order: 4 }),
        particles: new Dots({ colour: Ink.particle, width: 3 }), // which may be smaller than a pixel
        contacts: new Dots({ colour: Ink.contact, width: 6, order: 5 }),
    };

    constructor(private readonly isFlat: boolean) {
        const material = (more: MeshBasicMaterialParameters = {}) => {
            // Outlines lie on the faces, which give way to them.
            const all = {
                vertexColors: true,
                polygonOffset: !isFlat,
                polygonOffsetFactor: 1,
                polygonOffsetUnits: 1,
                ...more,
            };
            return isFlat ? new MeshBasicMaterial({ ...all, side: DoubleSide }) : new MeshLambertMaterial(all);
        };
        const faint = { transparent: true, depthWrite: false, vertexColors: false, forceSinglePass: true };
        const behind = { polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 8 };
        this.solids = {
            plain: new Solids(material()),
            squared: new Solids(isFlat ? material() : addSquares(material(), this.metre)),
            sensors: new Solids(material({ ...faint, opacity: 0.16 })),
            buried: new Solids(material({ ...faint, opacity: 0.55, depthFunc: GreaterDepth })),
            ghosts: new Solids(
                material({
                    ...faint,
                    ...behind,
                    opacity: isFlat ? 0.38 : 0.6,
                    color: isFlat ? Ink.ghost : Ink.litGhost,
                }),
            ),
        };
        this.lines = {
            outlines: new Lines({ colour: Ink.outline, width: isFlat ? 1.2 : 1, opacity: isFlat ? 0.85 : 0.3 }),
            sensors: new Lines({ colour: Ink.sensor, width: 1.2, opacity: 0.8 }),
            ghosts: new Lines({ colour: Ink.ghost, width: 1.5, opacity: isFlat ? 0.9 : 0.55, order: 1 }),
            halo: new Lines({ colour: Ink.outline, width: 4.5, order: 2 }),
            chosen: new Lines({ colour: Ink.chosen, width: 2, order: 3 }),
            joints: new Lines({ colour: Ink.joint, width: 1.6, opacity: 0.85, order: 4 }),
            contacts: new Lines({ colour: Ink.contact, width: 1.4, order: 5 }),
        };
        this.scene.add(...Object.values(this.solids), ...Object.values(this.lines), ...Object.values(this.dots));
        if (!isFlat) {
            this.sun.castShadow = true;
            this.sun.shadow.mapSize.setScalar(2048);
            this.scene.add(new HemisphereLight(0xe4efff, 0xb5a896, 1.9), this.sun, this.sun.target);
        }
    }

    show(figures: Figure[], others: Figure[], chosen: Body | undefined): void {
        const colourOf = (figure: Figure): Color => {
            const colour = figure.model.isTerrain ? WHITE : partColour(figure.role, figure.body?.index);
            return isOfBody(figure, chosen) ? colour.clone().multiplyScalar(1.3) : colour;
        };
        const sensors = figures.filter((figure) => figure.role === Role.sensor);
        const solids = figures.filter((figure) => figure.role !== Role.sensor);
        const ghosts = others.length > 0 ? without(others, figures) : [];
        const isSquared = ({ role, model }: Figure) => role === Role.static && !model.isTerrain;
        this.solids.plain.show(
            solids.filter((figure) => !isSquared(figure)),
            colourOf,
        );
        this.solids.squared.show(solids.filter(isSquared), colourOf);
        this.solids.sensors.show(sensors, colourOf);
        this.solids.buried.show(this.isFlat ? [] : solids.filter(({ role }) => role === Role.character), colourOf);
        this.solids.ghosts.show(ghosts, () => WHITE);

        const lift = this.isFlat ? OUTLINE_LIFT : 0;
        const chosenEdges = edgesOf(figures.filter((figure) => isOfBody(figure, chosen)));
        this.lines.outlines.show(
            edgesOf(
                solids.filter(({ model }) => !model.isCurved),
                lift,
            ),
        );
        this.lines.sensors.show(edgesOf(sensors, lift));
        this.lines.ghosts.show(ghostEdges(ghosts, figures, others));
        const particles = solids.filter(({ role }) => role === Role.particle);
        this.dots.particles.show(particles.flatMap(({ matrix }) => matrix.elements.slice(12, 15)));
        this.lines.halo.show(chosenEdges);
        this.lines.chosen.show(chosenEdges);
    }

    showMarks(marks: Float64Array, toStage: Matrix4, withJoints: boolean): void {
        for (const name of ["joints", "contacts"] as const) {
            const wanted = (role: number) =>
                role === Role.contact ? name === "contacts" : name === "joints" && withJoints;
            const [lines, dots] = splitMarks(marks, toStage, wanted);
            this.lines[name].show(lines);
            this.dots[name].show(dots);
        }
    }

    /** Shadows are cast as far as `reach` from what the camera looks at. */
    aimSun(target: Vector3, reach: number): void {
        this.sun.target.position.copy(target);
        this.sun.position.copy(target).addScaledVector(TOWARDS_SUN, 3 * reach);
        const { shadow } = this.sun;
        Object.assign(shadow.camera, {
            left: -reach,
            right: reach,
            bottom: -reach,
            top: reach,
            near: 0,
            far: 6 * reach,
        });
        shadow.camera.updateProjectionMatrix();
        shadow.normalBias = reach / 800;
    }

    /** A character is found through what hides it, and a sensor only where nothing else is. */
    bodyAlong(ray: Raycaster): Body | undefined {
        const { buried, plain, squared, ghosts, sensors } = this.solids;
        for (const groups of [[buried], [plain, squared, ghosts], [sensors]]) {
            for (const hit of ray.intersectObjects(groups)) {
                const body = hit.object.parent instanceof Solids ? hit.object.parent.figureAt(hit)?.body : undefined;
                if (body) {
                    return body;
                }
            }
        }
        return undefined;
    }
}
