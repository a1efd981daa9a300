import type { Entity, Traits } from "@hiroba/client";
import { Box3, Group, Vector3 } from "three";
import { expect, test, vi } from "vitest";
import { Thing } from "./thing.ts";

vi.mock("./model.ts", () => ({
  Model: { load: async (name: string) => Object.assign(new Group(), { name, seek() {} }) },
}));

/** An entity of a world file, which an edit of the file gives other traits. */
function defined(traits: Traits) {
  const entity = { id: "wall", props: {}, traits, pose: { pos: [0, 0, 0], rot: [0, 0, 0, 1], scale: [1, 1, 1] } };
  const thing = new Thing(entity as unknown as Entity);
  const edit = (edited: Traits) => {
    entity.traits = edited;
    thing.update(0);
  };
  return { thing, edit };
}

test("an edited box is drawn at its new size", () => {
  const { thing, edit } = defined({ box: [1, 1, 1] });
  edit({ box: [8, 1, 1] });
  expect(new Box3().setFromObject(thing.object).getSize(new Vector3()).x).toBeCloseTo(8);
});

test("only the model that was named last is drawn", async () => {
  const { thing, edit } = defined({ model: "first" });
  const drawn = () => thing.object.children.map(({ name }) => name);
  edit({ model: "second" });
  await vi.waitFor(() => expect(drawn()).toEqual(["second"]));
  edit({});
  expect(drawn()).toEqual([""]);
});
