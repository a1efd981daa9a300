import { Group } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { expect, test, vi } from "vitest";
import { Model } from "./model.ts";

test("the server's file is loaded once, however players spell its address", async () => {
  vi.stubGlobal("document", { baseURI: "https://example.com/" });
  const load = vi.spyOn(GLTFLoader.prototype, "loadAsync").mockResolvedValue({ scene: new Group(), animations: [] } as never);
  await Promise.all(["models/fan.glb", "/models/fan.glb?2", "models//%66an.glb#3"].map((address) => Model.load(address)));
  expect(load).toHaveBeenCalledOnce();
});
