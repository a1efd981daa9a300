import { abs, add, cross, dot, normalized, rotate, sub, times } from "../geom.ts";
import type { Quat, Vec3 } from "../geom.ts";
import { AVATAR_HEIGHT, AVATAR_RADIUS } from "./body.ts";

/** How deep, in metres, a body may lie in a solid and still only touch it. */
export const SLOP = 0.00027;
/** The depth past which a solid no longer stops a body, and pushes it out instead. */
export const BURIED = 2 * SLOP;
/** The least upward part of a normal that a body can stand on. */
export const WALKABLE = 0.64;
export const UP: Vec3 = [0, 1, 0];

/** Half the capsule's height less its radius. Written out, because Go's constants are exact. */
const HALF_TRUNK = 0.6;

/** Where a segment gets too deep (enter) and where it touches (stop), in fractions of it. */
export interface Contact {
  enter: number;
  stop: number;
  normal: Vec3;
}

interface Slab {
  normal: Vec3;
  reach: number;
}

export const axesOf = (rot: Quat): [Vec3, Vec3, Vec3] => [rotate(rot, [1, 0, 0]), rotate(rot, UP), rotate(rot, [0, 0, 1])];

/** A box grown by an avatar's shape: the places where the feet can't be. */
export class Hull {
  readonly centre: Vec3;
  readonly half: Vec3;
  readonly slabs: Slab[] = [];
  readonly #axes: [Vec3, Vec3, Vec3];

  constructor(boxCentre: Vec3, rot: Quat, half: Vec3) {
    this.centre = sub(boxCentre, [0, AVATAR_HEIGHT / 2, 0]);
    this.half = half;
    this.#axes = axesOf(rot);
    this.#addSlab(UP);
    const [first, second, third] = this.#axes
      .map((axis) => cross(UP, axis))
      .filter((side) => dot(side, side) >= 1e-12)
      .map(normalized)
      .filter((side) => this.#addSlab(side));
    if (first && second && !third) {
      this.#addSlab(normalized(add(first, second)));
      this.#addSlab(normalized(sub(first, second)));
    }
    for (const axis of this.#axes) this.#addSlab(axis);
  }

  #addSlab(normal: Vec3): boolean {
    for (const slab of this.slabs) {
      const across = cross(slab.normal, normal);
      if (dot(across, across) < 1e-20) return false;
    }
    const [x, y, z] = this.#axes;
    const box = dot(abs([dot(normal, x), dot(normal, y), dot(normal, z)]), this.half);
    this.slabs.push({ normal, reach: box + (AVATAR_RADIUS + HALF_TRUNK * Math.abs(normal[1])) });
    return true;
  }

  /** Whether p lies more than the given depth inside. */
  holds(p: Vec3, depth: number): boolean {
    const offset = sub(p, this.centre);
    return this.slabs.every(({ normal, reach }) => Math.abs(dot(normal, offset)) < reach - depth);
  }

  /** Where a segment gets into the hull. One that starts well inside meets nothing. */
  sweep(from: Vec3, delta: Vec3): Contact | undefined {
    const offset = sub(from, this.centre);
    let [enter, exit] = [-Infinity, 1];
    let face: { slab: Slab; gap: number; speed: number } | undefined;
    for (const slab of this.slabs) {
      const speed = dot(slab.normal, delta);
      const height = speed > 0 ? -dot(slab.normal, offset) : dot(slab.normal, offset);
      const reach = slab.reach - SLOP;
      if (speed === 0) {
        if (Math.abs(height) >= reach) return undefined;
        continue;
      }
      const t = (height - reach) / Math.abs(speed);
      if (t > enter) [enter, face] = [t, { slab, gap: height - slab.reach, speed }];
      exit = Math.min(exit, (height + reach) / Math.abs(speed));
      if (enter >= exit || exit <= 0) return undefined;
    }
    if (!face || face.gap < -BURIED) return undefined;
    return {
      enter: Math.max(0, enter),
      stop: Math.max(0, face.gap / Math.abs(face.speed)),
      normal: face.speed > 0 ? times(face.slab.normal, -1) : face.slab.normal,
    };
  }

  /** How far a point inside must go in a direction to reach the surface. */
  exit(p: Vec3, direction: Vec3): number {
    const offset = sub(p, this.centre);
    let distance = Infinity;
    for (const { normal, reach } of this.slabs) {
      const speed = dot(normal, direction);
      const height = speed < 0 ? -dot(normal, offset) : dot(normal, offset);
      if (speed !== 0) distance = Math.min(distance, (reach - height) / Math.abs(speed));
    }
    return distance;
  }
}
