/** Hashes text to an unsigned 32-bit number (FNV-1a), so that every page makes the same choices from it. */
export function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return (value ^ (value >>> 15)) >>> 0;
}

/** Returns a repeatable source of numbers from low up to high. Scenery varies, but alike for everyone. */
export function seeded(seed: string): (low: number, high: number) => number {
  let state = hash(seed);
  return (low, high) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return low + (state / 2 ** 32) * (high - low);
  };
}
