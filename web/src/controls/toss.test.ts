import type { Settings } from "@hiroba/client";
import { BoxGeometry, Mesh, Vector3 } from "three";
import { expect, test } from "vitest";
import { Toss } from "./toss.ts";

const laws: Pick<Settings, "gravity" | "bounds"> = { gravity: 20, bounds: { min: [-10, 0, -10], max: [10, 10, 10] } };

function landing(velocity: Vector3, ...solids: BoxGeometry[]): Vector3 {
  const toss = new Toss(new Vector3(0, 2, 0), velocity, 0.3, laws);
  toss.advance(10, solids.map((solid) => new Mesh(solid)));
  expect(toss.resting).toBe(true);
  return toss.position;
}

test("a ball comes to rest on the floor, within the bounds", () => {
  expect(landing(new Vector3(50, 3, 0)).toArray()).toEqual([10, 0.3, 0]);
});

test("a ball comes to rest on a table", () => {
  expect(landing(new Vector3(), new BoxGeometry(2, 1, 2).translate(0, 0.5, 0)).y).toBeCloseTo(1.3);
});

test("a ball doesn't pass a wall", () => {
  expect(landing(new Vector3(8, 3, 0), new BoxGeometry(0.1, 10, 10).translate(2, 0, 0)).x).toBeLessThan(1.7);
});
