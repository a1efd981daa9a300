import { distance, lerp, turn, yawed } from "../geom.ts";
import type { Transform, Vec3 } from "../geom.ts";
import type { Path, Traits } from "../messages.ts";

export const isAnimated = (traits?: Traits): boolean => Boolean(traits?.path || traits?.spin);

/** An entity's local transform at a time: its path replaces the position, and its spin turns it. */
export function animate(local: Transform, traits: Traits | undefined, time: number): Transform {
  if (!traits || !isAnimated(traits)) return local;
  const seconds = Math.max(0, time - (traits.start ?? 0)) / 1000;
  return {
    pos: traits.path?.points.length ? alongPath(traits.path, seconds) : local.pos,
    rot: traits.spin ? turn(yawed(traits.spin * seconds), local.rot) : local.rot,
    scale: local.scale,
  };
}

function alongPath(path: Path, seconds: number): Vec3 {
  const { mode = "pingpong", wait = 0 } = path;
  const legs = path.points.length - (mode === "loop" ? 0 : 1);
  const passes = mode === "pingpong" ? 2 : 1;
  let length = 0;
  for (let leg = 0; leg < legs; leg++) length += distance(stop(path, leg), stop(path, leg + 1));
  if (length === 0 || path.seconds <= 0) return stop(path, 0);
  if (mode !== "once") {
    const period = passes * (path.seconds + legs * wait);
    seconds -= Math.floor(seconds / period) * period;
  }
  for (let leg = 0; leg < legs * passes; leg++) {
    const [from, to] = [stop(path, leg), stop(path, leg + 1)];
    seconds -= wait;
    if (seconds <= 0) return from;
    const travel = (path.seconds * distance(from, to)) / length;
    if (seconds < travel) return lerp(from, to, eased(path, seconds / travel));
    seconds -= travel;
  }
  return stop(path, legs * passes);
}

/** The nth point that a round visits. */
function stop({ points, mode }: Path, n: number): Vec3 {
  const last = points.length - 1;
  return points[n <= last ? n : mode === "loop" ? 0 : 2 * last - n]!;
}

function eased({ ease }: Path, fraction: number): number {
  return ease === "smooth" ? fraction * fraction * (3 - 2 * fraction) : fraction;
}
