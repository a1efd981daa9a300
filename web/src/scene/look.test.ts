import { expect, test } from "vitest";
import { lookOf } from "./look.ts";
import { sculptShape } from "./shapes.ts";

test("traits alone give a shape of the right size", () => {
  expect(lookOf({ box: [1, 2, 8] }, {})).toMatchObject({ shape: "box", size: [1, 2, 8] });
  expect(lookOf({ radius: 0.3 }, {})).toMatchObject({ shape: "sphere", size: [0.6, 0.6, 0.6] });
  expect(lookOf({ seat: true }, {}).shape).toBe("bench");
  expect(lookOf({ trigger: [4, 4, 4] }, {}).shape).toBeUndefined();
});

test("props of the wrong kind are ignored", () => {
  const props = { shape: "constructor", size: [1, -1, 1e9], color: "url(x)", label: { a: 1 }, copies: [[1], "a", null] };
  expect(lookOf({}, props)).toEqual(lookOf({}, {}));
});

test.each(["deck", "garland", "paving", "path"] as const)("a vast %s has a bounded number of vertices", (shape) => {
  expect(sculptShape(shape, [1e5, 1e5, 1e5], "#fff").getAttribute("position").count).toBeLessThan(20_000);
});
