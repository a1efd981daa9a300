import { cube, dot, length, normalized, over, sub, times } from "../geom.ts";
import type { Vec3 } from "../geom.ts";
import { SLOP, UP, WALKABLE } from "./hull.ts";
import { flattened, MAX_BUMPS } from "./mover.ts";
import type { Mover } from "./mover.ts";

const MAX_STRIDE = 0.25;
const MAX_FALL_SPEED = 100;

/** Takes the body through one tick's walk, jump and fall. Returns whether it ends on a slope. */
export function travel(m: Mover, walk: Vec3): boolean {
  const strides = Math.max(1, Math.ceil(length(walk) / MAX_STRIDE));
  const piece = over(walk, strides);
  let onSlope = false;
  for (let i = 0; i < strides; i++) {
    if (m.airborne) glide(m, piece);
    else onSlope = stride(m, piece);
    if (m.airborne) fall(m, 1 / (m.scene.laws.tick_rate * strides));
  }
  return onSlope;
}

/** Walks on the ground: up a step if one is in the way, and down one if the ground drops. */
function stride(m: Mover, piece: Vec3): boolean {
  const stepHeight = m.scene.laws.step_height;
  const drop = Math.max(stepHeight, 1.2 * length(piece)) + 4 * SLOP;
  const start = m.pos;
  if (glide(m, piece) && stepHeight > 0) {
    const below = m.pos;
    m.pos = start;
    m.advance([0, stepHeight, 0], "everything");
    glide(m, piece);
    const normal = stepDown(m, m.pos[1] - start[1] + drop);
    if (normal && dot(sub(m.pos, below), piece) > 1e-9) return normal[1] < 1;
    m.pos = below;
  }
  const normal = stepDown(m, m.pos[1] - start[1] + drop);
  m.airborne = !normal;
  return normal !== undefined && normal[1] < 1;
}

/** Moves sideways, up the slopes that can be walked and along all else. Returns whether it met a wall. */
function glide(m: Mover, wish: Vec3): boolean {
  let [delta, slope, wall, walled] = [wish, UP, cube(0), false];
  for (let bump = 0; bump < MAX_BUMPS && (delta[0] !== 0 || delta[2] !== 0); bump++) {
    delta = [delta[0], Math.max(0, -dot([delta[0], 0, delta[2]], slope) / slope[1]), delta[2]];
    const hit = m.advance(delta, "everything");
    if (!hit) break;
    [wish, delta] = [times(wish, 1 - hit.stop), times(delta, 1 - hit.stop)];
    if (hit.normal[1] >= WALKABLE) {
      slope = hit.normal;
      continue;
    }
    const level: Vec3 = [hit.normal[0], 0, hit.normal[2]];
    if (dot(level, level) < 1e-12) return true;
    const facing = normalized(level);
    walled = true;
    delta = flattened(wish, facing);
    if (dot(delta, wall) < -1e-12) break;
    wall = facing;
  }
  return walled;
}

/** Puts the body on a surface that it can stand on within a distance below, and returns its normal. */
export function stepDown(m: Mover, distance: number): Vec3 | undefined {
  const hit = m.trace(m.pos, [0, -distance, 0], "everything");
  if (!hit || hit.normal[1] < WALKABLE) return undefined;
  const gap = distance * hit.stop;
  if (gap > SLOP || hit.normal[1] === 1) m.pos = [m.pos[0], Math.max(m.pos[1] - gap, m.scene.bounds.min[1]), m.pos[2]];
  return hit.normal;
}

function fall(m: Mover, seconds: number): void {
  const before = m.rise;
  m.rise = Math.max(-MAX_FALL_SPEED, before - m.scene.laws.gravity * seconds);
  const delta: Vec3 = [0, ((before + m.rise) / 2) * seconds, 0];
  if (delta[1] > 0) {
    if (m.advance(delta, "everything")) m.rise = Math.min(0, m.rise);
    return;
  }
  const height = m.pos[1];
  const landed = m.slide(delta, "everything", true);
  const wedged = height - m.pos[1] < -delta[1] / 100;
  if (landed || wedged) [m.airborne, m.rise] = [false, 0];
}
