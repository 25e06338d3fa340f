// How a world lies on the stage: with its gravity downward, and with what is in view near the origin, since floats
// are coarse 1,000 km out.
import { Matrix4, Quaternion, Vector3 } from "three";

const Y = new Vector3(0, 1, 0);

/** The axis that is nearest to the opposite of gravity. In 2D it is y or -y. */
function upOf(gravity: number[], isFlat: boolean): Vector3 {
    const axes = isFlat ? [1] : [1, 2, 0];
    const strongest = Math.max(...gravity.map(Math.abs));
    const axis = axes.find((at) => strongest > 0 && Math.abs(gravity[at]) === strongest);
    return axis === undefined ? Y : new Vector3().setComponent(axis, -Math.sign(gravity[axis]));
}

export class Placement {
    readonly up: Vector3;
    readonly toStage = new Matrix4();

    /** A 2D world whose y is down is mirrored, as on a screen, so that x still runs to the right. */
    constructor(
        readonly isFlat: boolean,
        gravity: number[],
    ) {
        this.up = upOf(gravity, isFlat);
        if (isFlat) {
            this.toStage.makeScale(1, this.up.y, 1);
        } else {
            this.toStage.makeRotationFromQuaternion(new Quaternion().setFromUnitVectors(this.up, Y));
        }
    }

    /** Moves a point of the stage to its origin. */
    centreOn({ x, y, z }: Vector3): void {
        this.toStage.premultiply(new Matrix4().makeTranslation(-x, -y, this.isFlat ? 0 : -z));
    }
}
