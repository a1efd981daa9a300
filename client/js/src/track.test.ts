import { expect, test } from "vitest";
import { at, cube, length, rotate } from "./geom.ts";
import type { Transform, Vec3 } from "./geom.ts";
import { Track } from "./track.ts";
import type { Sample } from "./track.ts";

function sample(time: number, local: Partial<Transform>, vel: Vec3 = cube(0), teleported = false): Sample<never> {
  return { time, parent: undefined, local: { ...at(cube(0)), ...local }, vel, teleported, straight: false };
}

function curve(first: Sample<never>, ...rest: Sample<never>[]): (time: number) => Transform {
  const track = new Track(first);
  for (const next of rest) track.add(next);
  return (time) => track.at(time, (same) => same).local;
}

test("velocities bend the curve, and scale is interpolated too", () => {
  const [sin, cos] = [Math.sin(0.6), Math.cos(0.6)];
  const orbit = curve(sample(0, { pos: [0, 0, 1] }, [1, 0, 0]), sample(600, { pos: [sin, 0, cos], scale: cube(3) }, [cos, 0, -sin]));
  expect(length(orbit(300).pos)).toBeCloseTo(1, 2);
  expect(orbit(300).scale).toEqual(cube(2));
});

test("a spin about X never reverses, whichever sign its quaternions have", () => {
  const turned = (i: number, sign = (-1) ** i) => sample(i * 50, { rot: [sign * Math.sin(i / 4), 0, 0, sign * Math.cos(i / 4)] });
  const spin = curve(turned(0), ...Array.from({ length: 40 }, (_, i) => turned(i + 1)));
  for (let time = 0; time < 2000; time += 7) {
    expect(rotate(spin(time).rot, [0, 1, 0])[2]).toBeCloseTo(Math.sin(time / 100), 6);
  }
});

test("something that stops dead is not drawn past where it stopped", () => {
  const stop = curve(sample(0, {}, [4, 0, 0]), sample(250, { pos: [0.05, 0, 0] }));
  for (let time = 0; time < 500; time += 10) expect(stop(time).pos[0]).toBeLessThan(0.0501);
});

test("a teleport snaps, and extrapolation is capped", () => {
  const jump = curve(sample(0, {}), sample(50, { pos: [9, 0, 0] }, [4, 0, 0], true));
  expect([49, 50, 100, 5000].map((time) => jump(time).pos[0])).toEqual([0, 9, 9.2, 9.6]);
});
