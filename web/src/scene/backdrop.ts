import { Group, Mesh } from "three";
import { Gait, IDLE } from "../avatar/gait.ts";
import { Mascot } from "../avatar/mascot.ts";
import { clay, type Triple } from "./sculpt.ts";
import { sculptShape, type ShapeName } from "./shapes.ts";
import type { Stage } from "./stage.ts";

const SCENERY: [shape: ShapeName, color: string, size: Triple, x: number, z: number][] = [
  ["paving", "#eadfce", [9, 0.02, 9], 0, -1],
  ["gate", "#e2503c", [6, 4.6, 0.36], 0.4, -8],
  ["lantern", "#ffc46b", [0.6, 1.8, 0.6], 3.2, -3.6],
  ["lantern", "#ffc46b", [0.6, 1.8, 0.6], -2.6, -5],
  ["tree", "#ffc2d6", [0.6, 3.2, 0.6], 6.5, -8],
  ["tree", "#ffd0df", [0.6, 3.6, 0.6], -7, -12],
  ["tree", "#ffc2d6", [0.6, 3.2, 0.6], -14, -9],
  ["pine", "#4f9a68", [0.5, 3, 0.5], 9, -22],
  ["bush", "#ff8fb3", [1.6, 0.9, 1.6], 4.6, -2.6],
];

/** What stands behind the entrance: the mascot that a name will get, waving. */
export class Backdrop {
  private readonly scenery = new Group();
  private readonly gait = new Gait();
  private mascot = new Mascot("");

  constructor(private readonly stage: Stage) {
    for (const [shape, color, size, x, z] of SCENERY) {
      const mesh = new Mesh(sculptShape(shape, size, color), clay);
      mesh.position.set(x, size[1] / 2, z);
      mesh.castShadow = mesh.receiveShadow = true;
      this.scenery.add(mesh);
    }
    this.scenery.rotation.y = Math.PI; // To face the sun.
    stage.scene.add(this.scenery.add(this.mascot.object));
    stage.meadow.position.y = 0;
    stage.focus.set(0, 0, 0);
    stage.onFrame = (seconds) => this.draw(seconds);
  }

  dress(name: string): void {
    this.dismissMascot();
    this.mascot = new Mascot(name);
    this.scenery.add(this.mascot.object);
  }

  dispose(): void {
    this.dismissMascot();
    this.scenery.removeFromParent();
    for (const mesh of this.scenery.children as Mesh[]) mesh.geometry.dispose();
  }

  private dismissMascot(): void {
    this.mascot.object.removeFromParent();
    this.mascot.dispose();
  }

  private draw(seconds: number): void {
    const { camera } = this.stage;
    // The form covers the left of a wide screen and the bottom of a tall one.
    const wide = camera.aspect > 1;
    camera.position.set(wide ? 0.9 : 0, 1.4, wide ? -4.4 : -5);
    camera.lookAt(wide ? 0.9 : 0, wide ? 1.35 : -0.55, 0);
    this.gait.animate(this.mascot, { ...IDLE, waving: true }, seconds);
  }
}
