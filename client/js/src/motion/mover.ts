import { add, AXES, contains, cross, cube, dot, grown, nearestIn, span, sub, times, withAxis } from "../geom.ts";
import type { Box, Vec3 } from "../geom.ts";
import { AVATAR_HEIGHT } from "./body.ts";
import { SLOP, WALKABLE } from "./hull.ts";
import type { Contact } from "./hull.ts";
import type { Scene } from "./scene.ts";
import type { Solid } from "./solid.ts";

/** Which solids a trace meets. Walls are those that no path or spin moves. */
export type Obstacles = "everything" | "walls";

/** How many surfaces one motion may glance off. */
export const MAX_BUMPS = 4;

const MARGIN = 0.6;
const GIRTH = 1.2;

const includes = (obstacles: Obstacles, solid: Solid) => obstacles === "everything" || !solid.animated;

/** The part of v that lies in the plane with the given normal. */
export const flattened = (v: Vec3, normal: Vec3): Vec3 => sub(v, times(normal, dot(v, normal)));

/** A body during one call: a point in the world, in metres, among the solids near it. */
export class Mover {
  readonly scene: Scene;
  readonly time: number;
  pos: Vec3;
  /** The upward speed while airborne. */
  rise = 0;
  airborne = false;
  ground: Solid | undefined;
  #covered?: Box;
  #near: Solid[] = [];

  constructor(scene: Scene, time: number, pos: Vec3) {
    this.scene = scene;
    this.time = time;
    this.pos = pos;
  }

  /** At least the solids that a body could touch between two places. */
  near(from: Vec3, to: Vec3): Solid[] {
    if (this.#covered && contains(this.#covered, from) && contains(this.#covered, to)) return this.#near;
    this.#covered = grown(span(from, to), cube(MARGIN));
    const { min, max } = this.#covered;
    this.#near = this.scene.gather({ min: sub(min, [GIRTH, 0, GIRTH]), max: add(max, [GIRTH, AVATAR_HEIGHT, GIRTH]) });
    return this.#near;
  }

  /** The first solid or bound that stops a body on its way from a place. */
  trace(from: Vec3, delta: Vec3, meets: Obstacles): Contact | undefined {
    const to = add(from, delta);
    const { min, max } = this.scene.bounds;
    let first: Contact | undefined;
    for (const axis of AXES) {
      const [limit, inward] = delta[axis] > 0 ? [max[axis], -1] : [min[axis], 1];
      if (delta[axis] === 0 || (to[axis] - limit) * inward >= 0) continue;
      const t = Math.max(0, (limit - from[axis]) / delta[axis]);
      if (t < (first?.enter ?? Infinity)) first = { enter: t, stop: t, normal: withAxis(cube(0), axis, inward) };
    }
    for (const solid of this.near(from, to)) {
      const hit = includes(meets, solid) && solid.at(this.time).hull.sweep(from, delta);
      if (hit && hit.enter < (first?.enter ?? Infinity)) first = hit;
    }
    return first;
  }

  /** Moves the body until something stops it. */
  advance(delta: Vec3, meets: Obstacles): Contact | undefined {
    const hit = this.trace(this.pos, delta, meets);
    this.pos = nearestIn(this.scene.bounds, add(this.pos, times(delta, hit?.stop ?? 1)));
    return hit;
  }

  /** Moves the body, and along whatever it meets. If it is landing, it stops where it can stand. */
  slide(delta: Vec3, meets: Obstacles, landing: boolean): boolean {
    let previous = cube(0);
    for (let bump = 0; bump < MAX_BUMPS; bump++) {
      const hit = this.advance(delta, meets);
      if (!hit) return false;
      if (landing && hit.normal[1] >= WALKABLE) return true;
      delta = times(delta, 1 - hit.stop);
      let along = flattened(delta, hit.normal);
      if (dot(along, previous) < 0) {
        const crease = cross(previous, hit.normal);
        if (dot(crease, crease) < 1e-12) return false;
        along = times(crease, dot(crease, delta) / dot(crease, crease));
      }
      [delta, previous] = [along, hit.normal];
    }
    return false;
  }

  /** A solid that p lies more than the given depth inside. */
  holder(p: Vec3, depth: number, among: Obstacles): Solid | undefined {
    return this.near(p, p).find((solid) => includes(among, solid) && solid.at(this.time).hull.holds(p, depth));
  }

  /** Whether a body may be at p. */
  free(p: Vec3): boolean {
    return contains(grown(this.scene.bounds, cube(SLOP)), p) && !this.holder(p, SLOP, "everything");
  }
}
