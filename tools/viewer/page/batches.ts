// Draws many things in few calls: solids by their model, and lines and dots by their ink.
import {
    BufferAttribute,
    BufferGeometry,
    CanvasTexture,
    Group,
    InstancedMesh,
    Points,
    PointsMaterial,
    Vector3,
} from "three";
import type { Color, Intersection, Material } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { Figure } from "./figures.ts";
import type { Model } from "./models.ts";

export class Solids extends Group {
    private readonly meshes = new Map<Model, InstancedMesh>();
    private figures = new Map<Model, Figure[]>();

    constructor(private readonly material: Material) {
        super();
    }

    show(figures: Figure[], colourOf: (figure: Figure) => Color): void {
        this.figures = new Map();
        for (const figure of figures) {
            if (!this.figures.get(figure.model)?.push(figure)) {
                this.figures.set(figure.model, [figure]);
            }
        }
        for (const [model, mesh] of this.meshes) {
            const count = this.figures.get(model)?.length ?? 0;
            if (count === 0 || count > mesh.instanceMatrix.count) {
                mesh.removeFromParent().dispose();
                this.meshes.delete(model);
            }
        }
        for (const [model, own] of this.figures) {
            const mesh = this.meshes.get(model) ?? this.addMesh(model, own.length * 2 - 1);
            own.forEach((figure, index) => {
                mesh.setMatrixAt(index, figure.matrix);
                mesh.setColorAt(index, colourOf(figure));
            });
            mesh.count = own.length;
            mesh.boundingSphere = null;
            mesh.instanceMatrix.needsUpdate = true;
            if (mesh.instanceColor) {
                mesh.instanceColor.needsUpdate = true;
            }
        }
    }

    private addMesh(model: Model, capacity: number): InstancedMesh {
        const mesh = new InstancedMesh(model.geometry, this.material, capacity);
        mesh.castShadow = mesh.receiveShadow = !this.material.transparent;
        this.meshes.set(model, mesh);
        this.add(mesh);
        return mesh;
    }

    figureAt({ object, instanceId = 0 }: Intersection): Figure | undefined {
        const found = [...this.meshes].find(([, mesh]) => mesh === object);
        return found && this.figures.get(found[0])?.[instanceId];
    }
}

export interface Pen {
    colour: number;
    /** In pixels. */
    width: number;
    opacity?: number;
    /** If it is given, the ink is seen through solids, and over ink of a lower order. */
    order?: number;
}

export class Lines extends LineSegments2 {
    constructor({ colour, width, opacity = 1, order }: Pen) {
        const depth = { depthTest: order === undefined, depthWrite: false };
        super(undefined, new LineMaterial({ color: colour, linewidth: width, opacity, transparent: true, ...depth }));
        this.renderOrder = order ?? 0;
    }

    show(ends: number[] | Float32Array): void {
        this.geometry.dispose();
        this.geometry = new LineSegmentsGeometry();
        this.visible = ends.length > 0;
        if (this.visible) {
            this.geometry.setPositions(ends);
        }
    }
}

/** `lift` raises them towards the eye in 2D. */
export function edgesOf(figures: Figure[], lift = 0): Float32Array {
    const ends = new Float32Array(figures.reduce((total, { model }) => total + model.edges.length, 0));
    const point = new Vector3();
    let filled = 0;
    for (const { model, matrix } of figures) {
        for (let at = 0; at < model.edges.length; at += 3, filled += 3) {
            point.fromArray(model.edges, at).applyMatrix4(matrix).z += lift;
            point.toArray(ends, filled);
        }
    }
    return ends;
}

function discTexture(): CanvasTexture {
    const canvas = Object.assign(document.createElement("canvas"), { width: 32, height: 32 });
    const context = canvas.getContext("2d");
    if (context) {
        context.fillStyle = "white";
        context.arc(16, 16, 15, 0, 2 * Math.PI);
        context.fill();
    }
    return new CanvasTexture(canvas);
}

const DISC = discTexture();

export class Dots extends Points {
    constructor({ colour, width, order }: Pen) {
        const look = { color: colour, size: width, map: DISC, sizeAttenuation: false };
        super(
            undefined,
            new PointsMaterial({ ...look, transparent: true, depthWrite: false, depthTest: order === undefined }),
        );
        this.renderOrder = order ?? 0;
    }

    show(points: number[]): void {
        this.geometry.dispose();
        this.geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(new Float32Array(points), 3));
        this.visible = points.length > 0;
    }
}
