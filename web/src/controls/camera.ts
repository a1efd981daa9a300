import { MathUtils, type Object3D, Raycaster, Vector2, Vector3 } from "three";
import type { Stage } from "../scene/stage.ts";

const { clamp, damp } = MathUtils;
const RADIANS_PER_PIXEL = 0.006;
const EYE_HEIGHT = 1.7;
const [NEAREST, FARTHEST] = [2, 22];
const [LOWEST_PITCH, HIGHEST_PITCH] = [-0.15, 1.35];
/** How far in front of a wall the camera stops. */
const CLEARANCE = 0.35;

/** A third-person camera: drag to look around, scroll or pinch to zoom. */
export class FollowCamera {
  /** Where the camera stands, in radians about +Y from the target's +Z side. */
  yaw = Math.PI;
  pitch = 0.17;
  distance = 8.5;
  private free = this.distance;
  private readonly fingers = new Map<number, Vector2>();
  private readonly ray = new Raycaster();

  constructor(
    private readonly stage: Stage,
    signal: AbortSignal,
  ) {
    const { canvas } = stage;
    const press = (event: PointerEvent) => {
      canvas.setPointerCapture(event.pointerId);
      this.fingers.set(event.pointerId, new Vector2(event.clientX, event.clientY));
    };
    canvas.addEventListener("pointerdown", press, { signal });
    canvas.addEventListener("pointermove", (event) => this.drag(event), { signal });
    canvas.addEventListener("lostpointercapture", (event) => this.fingers.delete(event.pointerId), { signal });
    canvas.addEventListener("wheel", (event) => this.zoom(Math.exp(event.deltaY / 900)), { signal, passive: true });
  }

  /** Turns a push to the right and forward, as the screen shows them, into world X and Z. */
  toWorld(right: number, forward: number): [x: number, z: number] {
    const [sin, cos] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    return [right * cos - forward * sin, -right * sin - forward * cos];
  }

  /** Looks at the avatar whose feet are given, from in front of any wall between. */
  follow(feet: Vector3, walls: Object3D[], seconds: number): void {
    const { camera, focus } = this.stage;
    // Height alone lags, so that a jump or a step doesn't jolt the view.
    const height = feet.y + EYE_HEIGHT;
    focus.set(feet.x, Math.abs(height - focus.y) > 5 ? height : damp(focus.y, height, 7, seconds), feet.z);

    const backward = new Vector3().setFromSphericalCoords(1, Math.PI / 2 - this.pitch, this.yaw);
    this.ray.set(focus, backward);
    this.ray.far = this.distance + CLEARANCE;
    const room = Math.max((this.ray.intersectObjects(walls)[0]?.distance ?? this.ray.far) - CLEARANCE, 0.5);
    this.free = Math.min(room, damp(this.free, room, 5, seconds));

    camera.position.copy(focus).addScaledVector(backward, this.free);
    camera.position.y = Math.max(camera.position.y, this.stage.meadow.position.y + CLEARANCE);
    camera.lookAt(focus);
  }

  private drag(event: PointerEvent): void {
    const last = this.fingers.get(event.pointerId);
    if (!last) return;
    const now = new Vector2(event.clientX, event.clientY);
    const other = [...this.fingers.values()].find((finger) => finger !== last);
    if (other) {
      this.zoom((last.distanceTo(other) + 1) / (now.distanceTo(other) + 1));
    } else {
      this.yaw -= (now.x - last.x) * RADIANS_PER_PIXEL;
      this.pitch = clamp(this.pitch + (now.y - last.y) * RADIANS_PER_PIXEL, LOWEST_PITCH, HIGHEST_PITCH);
    }
    last.copy(now);
  }

  private zoom(factor: number): void {
    this.distance = clamp(this.distance * factor, NEAREST, FARTHEST);
  }
}
