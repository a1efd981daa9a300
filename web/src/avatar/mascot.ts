import { Bone, type BufferGeometry, type ColorRepresentation, Skeleton, SkinnedMesh, Sphere, Vector3 } from "three";
import { hash } from "../scene/random.ts";
import { clay, fill, Sculpture, shade, solids, type Triple } from "../scene/sculpt.ts";
import type { Body, BoneName } from "./gait.ts";

const COATS = ["#f2695c", "#f59e42", "#f2c744", "#55b98a", "#45b1d6", "#6387ec", "#a57be0", "#f283b4"];
const EARS = ["cat", "rabbit", "bear", "sprout"] as const;
const EAR_SHAPES = {
  cat: { solid: solids.cone, size: [0.3, 0.28, 0.18], out: 0.25, up: 1.61, tilt: 0.5 },
  rabbit: { solid: solids.bead, size: [0.17, 0.48, 0.11], out: 0.18, up: 1.68, tilt: 0.25 },
  bear: { solid: solids.bead, size: [0.25, 0.25, 0.14], out: 0.28, up: 1.54, tilt: 0.6 },
} as const;
const SKIN = "#ffeedd";
const INK = "#3a2e3f";

type Joint = BoneName | "eyes" | "mouth";

/** Each joint's parent, and where it is at rest. Parents come first. */
const JOINTS: Record<Joint, [parent: Joint | undefined, at: Triple]> = {
  hips: [undefined, [0, 0.46, 0]],
  spine: ["hips", [0, 0.52, 0]],
  head: ["spine", [0, 0.92, 0]],
  eyes: ["head", [0, 1.21, 0.33]],
  mouth: ["head", [0, 1.1, 0.35]],
  leftUpperArm: ["spine", [0.19, 0.82, 0]],
  leftLowerArm: ["leftUpperArm", [0.37, 0.82, 0]],
  rightUpperArm: ["spine", [-0.19, 0.82, 0]],
  rightLowerArm: ["rightUpperArm", [-0.37, 0.82, 0]],
  leftUpperLeg: ["hips", [0.12, 0.44, 0]],
  leftLowerLeg: ["leftUpperLeg", [0.12, 0.22, 0]],
  rightUpperLeg: ["hips", [-0.12, 0.44, 0]],
  rightLowerLeg: ["rightUpperLeg", [-0.12, 0.22, 0]],
};
const JOINT_NAMES = Object.keys(JOINTS) as Joint[];

/** Returns the colour that goes with a name, on its mascot and in lists. */
export function colorOf(name: string): string {
  return COATS[hash(name) % COATS.length]!;
}

/** The default avatar. A name picks its coat and ears. It is one skinned mesh, so a crowd is cheap to draw. */
export class Mascot implements Body {
  readonly object: SkinnedMesh;
  readonly height = 1.75;
  readonly seatHeight = 0.34;
  private readonly bones = {} as Record<Joint, Bone>;

  constructor(name: string) {
    this.object = new SkinnedMesh(geometryOf(colorOf(name), EARS[(hash(name) >>> 8) % EARS.length]!), clay);
    this.object.castShadow = true;
    this.object.boundingSphere = new Sphere(new Vector3(0, 1, 0), 1.2);
    for (const joint of JOINT_NAMES) {
      const [parent, at] = JOINTS[joint];
      this.bones[joint] = new Bone();
      this.bones[joint].name = joint;
      this.bones[joint].position.set(...at);
      (parent ? this.bones[parent] : this.object).attach(this.bones[joint]);
    }
    this.object.bind(new Skeleton(Object.values(this.bones)));
  }

  turn(bone: BoneName, x: number, y: number, z: number): void {
    this.bones[bone].rotation.set(x, y, z);
  }

  express(blink: number, mouth: number): void {
    this.bones.eyes.scale.y = 1 - blink * 0.88;
    this.bones.mouth.scale.y = 1 + mouth * 2.5;
  }

  dispose(): void {
    this.object.skeleton.dispose();
  }
}

type Ears = (typeof EARS)[number];
type AddPart = (joint: Joint, solid: BufferGeometry, color: ColorRepresentation, size: Triple, at: Triple, turn?: Triple) => void;

/** There are few kinds of mascot, so their geometries are shared and kept. */
const geometries = new Map<string, BufferGeometry>();

function geometryOf(coat: string, ears: Ears): BufferGeometry {
  const geometry = geometries.get(coat + ears) ?? sculptMascot(coat, ears);
  geometries.set(coat + ears, geometry);
  return geometry;
}

function sculptMascot(coat: string, ears: Ears): BufferGeometry {
  const sculpture = new Sculpture();
  const add: AddPart = (joint, ...shape) => {
    const part = sculpture.add(...shape);
    fill(part, "skinIndex", [JOINT_NAMES.indexOf(joint), 0, 0, 0]);
    fill(part, "skinWeight", [1, 0, 0, 0]);
  };
  add("spine", solids.ball, coat, [0.54, 0.66, 0.48], [0, 0.65, 0]);
  add("spine", solids.ball, SKIN, [0.34, 0.38, 0.2], [0, 0.6, 0.155]);
  add("spine", solids.ball, "#ffffff", [0.48, 0.15, 0.44], [0, 0.9, 0]);
  add("hips", solids.bead, "#ffffff", [0.17, 0.17, 0.17], [0, 0.5, -0.25]);
  add("head", solids.ball, coat, [0.8, 0.72, 0.72], [0, 1.25, -0.01]);
  add("head", solids.ball, SKIN, [0.66, 0.54, 0.52], [0, 1.2, 0.115]);
  add("mouth", solids.bead, "#b5505c", [0.065, 0.028, 0.03], [0, 1.1, 0.35]);
  for (const [side, x] of [["left", 1], ["right", -1]] as const) {
    add("eyes", solids.bead, INK, [0.075, 0.115, 0.05], [x * 0.125, 1.21, 0.345]);
    add("eyes", solids.chip, shade("#ffffff", 2), [0.028, 0.032, 0.02], [x * 0.125 + 0.012, 1.238, 0.368]);
    add("head", solids.bead, "#ffa9a8", [0.1, 0.06, 0.03], [x * 0.2, 1.12, 0.303], [0.2, x * 0.6, 0]);
    add(`${side}UpperArm`, solids.bead, coat, [0.3, 0.16, 0.16], [x * 0.31, 0.82, 0]);
    add(`${side}LowerArm`, solids.bead, coat, [0.2, 0.145, 0.145], [x * 0.42, 0.82, 0]);
    add(`${side}LowerArm`, solids.bead, SKIN, [0.14, 0.14, 0.14], [x * 0.52, 0.82, 0]);
    add(`${side}UpperLeg`, solids.bead, coat, [0.2, 0.36, 0.2], [x * 0.12, 0.33, 0]);
    add(`${side}LowerLeg`, solids.bead, coat, [0.17, 0.26, 0.17], [x * 0.12, 0.17, 0]);
    add(`${side}LowerLeg`, solids.bead, "#ffffff", [0.19, 0.14, 0.27], [x * 0.12, 0.07, 0.035]);
    addEar(add, ears, coat, x);
  }
  return sculpture.finish();
}

function addEar(add: AddPart, ears: Ears, coat: string, x: number): void {
  if (ears === "sprout") {
    add("head", solids.bead, "#6cc35f", [0.24, 0.07, 0.13], [x * 0.1, 1.66, 0], [0, 0, x * 0.55]);
    return;
  }
  const { solid, size, out, up, tilt } = EAR_SHAPES[ears];
  const [w, h, d] = size;
  add("head", solid, coat, size, [x * out, up, 0], [0, 0, -x * tilt]);
  add("head", solid, "#ffd3d3", [w * 0.55, h * 0.65, d * 0.6], [x * out, up, d * 0.28], [0, 0, -x * tilt]);
}
