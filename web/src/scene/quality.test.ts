import { expect, test } from "vitest";
import { QualityGovernor } from "./quality.ts";

function after(governor: QualityGovernor, frames: number[]) {
  return frames.map((frameMs) => governor.next(frameMs)).at(-1);
}

test("a slow GPU loses resolution and shadows", () => {
  expect(after(new QualityGovernor("auto"), Array(60).fill(200))).toMatchObject({ resolution: 0.5, shadows: false });
});

test("a minute in a hidden tab, or 30 frames a second, costs nothing", () => {
  expect(after(new QualityGovernor("auto"), [16, 60_000, ...Array(600).fill(33)])).toMatchObject({ resolution: 1, shadows: true });
});

test("the player's choice stands", () => {
  expect(after(new QualityGovernor("high"), Array(60).fill(200))).toMatchObject({ resolution: 1, shadows: true });
});
