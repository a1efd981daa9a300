import type { Box, Settings } from "@hiroba/client";
import { Group, Mesh } from "three";
import { Model } from "./model.ts";
import { clay, Sculpture, solids } from "./sculpt.ts";
import type { Stage } from "./stage.ts";

/** Draws the world itself: the model that it names, or else a meadow with a hedge along its bounds. */
export function showGrounds(stage: Stage, { bounds, model }: Settings, signal: AbortSignal): void {
  const hedge = hedgeAround(bounds);
  const grounds = new Group().add(hedge);
  stage.meadow.position.y = bounds.min[1];
  stage.scene.add(grounds);
  signal.addEventListener("abort", () => {
    grounds.removeFromParent();
    hedge.geometry.dispose();
    stage.meadow.visible = true;
  });
  if (!model) return;

  Model.load(model).then(
    (loaded) => {
      grounds.remove(hedge).add(loaded);
      if (!signal.aborted) stage.meadow.visible = false;
    },
    (error: unknown) => console.warn("The world's model is not drawn:", error),
  );
}

function hedgeAround({ min, max }: Box): Mesh {
  const sculpture = new Sculpture();
  const [width, depth] = [max[0] - min[0] + 3, max[2] - min[2] + 3];
  const [x, y, z] = [(min[0] + max[0]) / 2, min[1] + 0.5, (min[2] + max[2]) / 2];
  for (const side of [-0.5, 0.5]) {
    sculpture.add(solids.box, "#6fae66", [width, 1, 1], [x, y, z + side * (depth - 1)]);
    sculpture.add(solids.box, "#6fae66", [1, 1, depth], [x + side * (width - 1), y, z]);
  }
  return new Mesh(sculpture.finish(), clay);
}
