import { add, length, times } from "./geom.ts";
import type { Vec3 } from "./geom.ts";

const HALF_LIFE = 60;
/** A jump longer than this, in metres, is shown as one. */
const MAX_FADED = 3;

/** Hides a jump in where something is drawn, by an offset that dies away at any frame rate. */
export class Fade {
  #offset: Vec3 | undefined;
  #since = 0;

  /** Adds to the offset: the old place less the new. */
  absorb(jump: Vec3, now: number): void {
    const offset = this.apply(jump, now);
    this.#offset = length(offset) <= MAX_FADED ? offset : undefined;
    this.#since = now;
  }

  clear(): void {
    this.#offset = undefined;
  }

  apply(pos: Vec3, now: number): Vec3 {
    if (now - this.#since > 16 * HALF_LIFE) this.clear();
    return this.#offset ? add(pos, times(this.#offset, 0.5 ** ((now - this.#since) / HALF_LIFE))) : pos;
  }
}
