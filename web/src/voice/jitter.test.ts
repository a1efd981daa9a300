import { expect, test } from "vitest";
import { seeded } from "../scene/random.ts";
import { FRAME_SECONDS } from "./format.ts";
import { JitterBuffer } from "./jitter.ts";

/** Plays frames that arrive at the given times, and counts the gaps that a listener would hear. */
function gaps(buffer: JitterBuffer, arrivals: number[], firstSeq = 0): number {
  const starts = arrivals.map((now, i) => buffer.schedule(firstSeq + i, now) ?? Number.NaN);
  return starts.filter((start, i) => i > 0 && !(Math.abs(start - starts[i - 1]! - FRAME_SECONDS) < 1e-9)).length;
}

/** Frames sent steadily from a time, each delayed by up to jitter, and in order as TCP keeps them. */
function arrivals(count: number, jitter: number, from = 0): number[] {
  const random = seeded("network");
  let last = 0;
  return Array.from({ length: count }, (_, i) => (last = Math.max(last, from + i * FRAME_SECONDS + random(0, jitter))));
}

test("ordinary jitter is not heard", () => {
  expect(gaps(new JitterBuffer(), arrivals(500, 0.05))).toBe(0);
});

test("a stall makes the delay grow, and calm shrinks it again", () => {
  const buffer = new JitterBuffer();
  const usual = buffer.delay;
  expect(gaps(buffer, [0, 0.02, 0.2, 0.2])).toBe(1);
  expect(buffer.delay).toBeGreaterThan(usual);
  gaps(buffer, arrivals(1000, 0, 10), 500);
  expect(buffer.delay).toBe(usual);
});

test("a pause in speech is not taken for a stall", () => {
  const buffer = new JitterBuffer();
  const usual = buffer.delay;
  buffer.schedule(1, 0);
  expect(buffer.schedule(251, 5)).toBe(5 + usual);
});

test("a flood of old frames is dropped, not queued", () => {
  const buffer = new JitterBuffer();
  const starts = Array.from({ length: 500 }, (_, seq) => buffer.schedule(seq, 1)).filter((start) => start !== undefined);
  expect(starts.length).toBeGreaterThan(5);
  expect(Math.max(...starts)).toBeLessThan(1.3);
});
