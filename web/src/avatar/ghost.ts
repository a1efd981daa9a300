import type { Entity } from "@hiroba/client";
import { Group, MeshBasicMaterial } from "three";
import { Gait, IDLE } from "./gait.ts";
import { Mascot } from "./mascot.ts";

const MIST = new MeshBasicMaterial({ color: "#4aa8ff", transparent: true, opacity: 0.35, depthWrite: false });

/** Shows where the server last said that the player is, which prediction runs ahead of. */
export class Ghost {
  readonly object = new Group();
  shown = false;
  private readonly body: Mascot;
  private readonly gait = new Gait();

  constructor(name: string) {
    this.body = new Mascot(name);
    Object.assign(this.body.object, { material: MIST, castShadow: false });
    this.object.add(this.body.object);
  }

  update({ serverPose, seated }: Entity, seconds: number): void {
    this.object.visible = this.shown;
    if (!this.shown) return;
    this.object.position.fromArray(serverPose.pos);
    this.object.quaternion.fromArray(serverPose.rot);
    this.gait.animate(this.body, { ...IDLE, seated }, seconds);
  }

  dispose(): void {
    this.object.removeFromParent();
    this.body.dispose();
  }
}
