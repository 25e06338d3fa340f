// The canvas. It is drawn only when the frame, the camera or its size changes.
import { Raycaster, Vector2, Vector3, WebGLRenderer } from "three";
import type { Body, Frame, Opened, View } from "../protocol.ts";
import { byId } from "./dom.ts";
import { Eye } from "./eye.ts";
import { boundsOf, boundsOfInterest, figuresOf, isOfBody, without } from "./figures.ts";
import type { Figure } from "./figures.ts";
import { Models } from "./models.ts";
import { Picture } from "./picture.ts";
import { Placement } from "./placement.ts";

const CLICK_PIXELS = 4; // a pointer that moves farther is dragging
const LEAST_METRES_IN_VIEW = 2;

export interface Emphasis {
    chosen?: Body;
    follows: boolean;
    /** The body that first differs. */
    pinned?: Body;
    joints: boolean;
}

/** Of the first list that has any. */
function centreOf(lists: Figure[][]): Vector3 | undefined {
    const figures = lists.find(({ length }) => length > 0);
    return figures && boundsOf(figures).getCenter(new Vector3());
}

export class Stage {
    private readonly canvas = byId<HTMLCanvasElement>("canvas");
    private readonly renderer = new WebGLRenderer({ canvas: this.canvas, antialias: true, alpha: true });
    private readonly pictures = { 2: new Picture(true), 3: new Picture(false) };
    private placement = new Placement(true, []);
    private picture = this.pictures[2];
    private models = new Models(this.placement);
    private eye = new Eye(true, this.canvas, () => undefined);
    private views: View[] = [];
    private figures: Figure[][] = [];
    private emphasis: Emphasis = { follows: false, joints: true };
    private isDue = false;

    constructor(choose: (body: Body | undefined) => void) {
        this.renderer.shadowMap.enabled = true;
        new ResizeObserver(() => this.redraw()).observe(this.canvas);
        this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
        const pressed = new Vector2();
        this.canvas.addEventListener("pointerdown", (event) => pressed.set(event.offsetX, event.offsetY));
        this.canvas.addEventListener("click", (event) => {
            if (pressed.distanceTo(new Vector2(event.offsetX, event.offsetY)) <= CLICK_PIXELS) {
                choose(this.bodyAt(pressed));
            }
        });
    }

    private get aspect(): number {
        return this.canvas.clientWidth / Math.max(this.canvas.clientHeight, 1);
    }

    /** The next frame is the first of this replay. */
    begin({ dimensions, unitsPerMetre, gravity }: Opened): void {
        this.picture.show([], [], undefined);
        this.models.dispose();
        this.eye.dispose();
        this.picture = this.pictures[dimensions];
        this.picture.metre.value = unitsPerMetre;
        this.placement = new Placement(dimensions === 2, gravity);
        this.models = new Models(this.placement);
        this.eye = new Eye(dimensions === 2, this.canvas, () => this.redraw());
        this.views = [];
        this.figures = [];
    }

    show({ views, scenery }: Frame, emphasis: Emphasis): void {
        const isNewScene =
            this.figures.every((figures) => figures.length === 0) || views[0].level !== this.views[0].level;
        this.models.update(scenery);
        this.views = views;
        this.emphasis = emphasis;
        this.arrange();
        if (isNewScene) {
            this.fit();
        }
    }

    fit(): void {
        const metre = this.picture.metre.value;
        const bounds = boundsOfInterest(this.figures.flat(), metre);
        this.placement.centreOn(bounds.getCenter(new Vector3()));
        this.eye.focus(this.aspect);
        this.eye.fit(bounds.getSize(new Vector3()).clampScalar(LEAST_METRES_IN_VIEW * metre, Infinity));
        this.arrange();
    }

    private placeFigures(): void {
        this.figures = this.views.map((view) => figuresOf(view.parts, this.models, this.placement));
    }

    private arrange(): void {
        this.placeFigures();
        const followed = this.emphasis.follows ? centreOf(this.figuresOfBody(this.emphasis.chosen)) : undefined;
        if (followed) {
            this.placement.centreOn(followed);
            this.eye.recentre();
            this.placeFigures();
        }
        if (this.views.length > 0) {
            this.picture.show(this.figures[0], this.figures.at(1) ?? [], this.emphasis.chosen);
            this.picture.showMarks(this.views[0].marks, this.placement.toStage, this.emphasis.joints);
            this.redraw();
        }
    }

    /** In each replay. */
    private figuresOfBody(body: Body | undefined): Figure[][] {
        return this.figures.map((figures) => figures.filter((figure) => isOfBody(figure, body)));
    }

    private bodyAt(pixel: Vector2): Body | undefined {
        const ray = new Raycaster();
        const { clientWidth, clientHeight } = this.canvas;
        ray.setFromCamera(
            new Vector2((2 * pixel.x) / clientWidth - 1, 1 - (2 * pixel.y) / clientHeight),
            this.eye.camera,
        );
        return this.picture.bodyAlong(ray);
    }

    private redraw(): void {
        if (!this.isDue) {
            this.isDue = true;
            requestAnimationFrame(() => this.draw());
        }
    }

    private draw(): void {
        this.isDue = false;
        const { clientWidth, clientHeight } = this.canvas;
        if (clientWidth === 0 || this.views.length === 0) {
            return;
        }
        const ratio = Math.min(devicePixelRatio, 2);
        const size = this.renderer.getSize(new Vector2());
        if (size.x !== clientWidth || size.y !== clientHeight || ratio !== this.renderer.getPixelRatio()) {
            this.renderer.setDrawingBufferSize(clientWidth, clientHeight, ratio);
        }
        this.eye.focus(this.aspect);
        this.picture.aimSun(this.eye.target, this.eye.distance * 0.8);
        this.renderer.render(this.picture.scene, this.eye.camera);
        this.placePin();
    }

    private placePin(): void {
        const pin = byId("pin");
        // Of terrain, only the pieces that differ count.
        const [ours, theirs = []] = this.figuresOfBody(this.emphasis.pinned);
        const at = centreOf([without(ours, theirs), ours, theirs])?.project(this.eye.camera);
        pin.hidden = !at || Math.abs(at.z) > 1;
        if (at) {
            Object.assign(pin.style, { left: `${50 + 50 * at.x}%`, top: `${50 - 50 * at.y}%` });
        }
    }
}
