// The camera and its controls: it pans in 2D and orbits in 3D.
import { MathUtils, MOUSE, OrthographicCamera, PerspectiveCamera, TOUCH, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const FIELD_OF_VIEW = 35;
const MARGIN = 1.12;
const FLAT_DISTANCE = 10;
const FROM_ABOVE = new Vector3().setFromSphericalCoords(1, MathUtils.degToRad(63), MathUtils.degToRad(28));

export class Eye {
    readonly camera: OrthographicCamera | PerspectiveCamera;
    private readonly controls: OrbitControls;
    private aspect = 1;

    constructor(isFlat: boolean, canvas: HTMLElement, changed: () => void) {
        this.camera = isFlat
            ? new OrthographicCamera(-1, 1, 1, -1, 0, 2 * FLAT_DISTANCE)
            : new PerspectiveCamera(FIELD_OF_VIEW);
        this.controls = new OrbitControls(this.camera, canvas);
        if (isFlat) {
            this.controls.enableRotate = false;
            this.controls.zoomToCursor = true;
            this.controls.mouseButtons.LEFT = MOUSE.PAN;
            this.controls.touches.ONE = TOUCH.PAN;
        }
        this.controls.addEventListener("change", changed);
    }

    get target(): Vector3 {
        return this.controls.target;
    }

    get distance(): number {
        return this.camera.position.distanceTo(this.target);
    }

    /** Shows a box of this size around the origin. */
    fit(size: Vector3): void {
        this.target.set(0, 0, 0);
        if (this.camera instanceof OrthographicCamera) {
            this.camera.position.set(0, 0, FLAT_DISTANCE);
            this.camera.zoom = 2 / (MARGIN * Math.max(size.y, size.x / this.aspect));
        } else {
            this.camera.position.copy(FROM_ABOVE);
            this.camera.lookAt(this.target);
            this.camera.position.multiplyScalar(this.distanceToSee(size));
        }
        this.controls.update();
    }

    private distanceToSee(size: Vector3): number {
        const slope = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
        const intoView = this.camera.quaternion.clone().invert();
        const distances = Array.from({ length: 8 }, (_, bits) => {
            const corner = new Vector3(bits & 1, (bits >> 1) & 1, bits >> 2).subScalar(0.5).multiply(size);
            corner.applyQuaternion(intoView);
            return corner.z + Math.max(Math.abs(corner.y), Math.abs(corner.x) / this.aspect) / slope;
        });
        return Math.sqrt(MARGIN) * Math.max(...distances);
    }

    /** Looks at the origin, from the same side and distance. */
    recentre(): void {
        this.camera.position.sub(this.target);
        this.target.set(0, 0, 0);
    }

    /** Call it before drawing. */
    focus(aspect: number): void {
        this.aspect = aspect;
        if (this.camera instanceof OrthographicCamera) {
            Object.assign(this.camera, { left: -aspect, right: aspect });
        } else {
            Object.assign(this.camera, { aspect, near: this.distance / 100, far: this.distance * 1000 });
        }
        this.camera.updateProjectionMatrix();
        this.camera.updateMatrixWorld();
    }

    dispose(): void {
        this.controls.dispose();
    }
}
