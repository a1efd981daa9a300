// Model files made in code, since none can be shipped.

import { BoxGeometry, Color } from "three";

type Triple = [number, number, number];

/** A node, where it is in its parent's frame, and the size and centre of the block that it carries. */
interface Part {
  name: string;
  parent?: string;
  at: Triple;
  size: Triple;
  centre?: Triple;
  extensions?: object;
}

function limbs(side: string, x: number): Part[] {
  return [
    { name: `${side}UpperArm`, parent: "spine", at: [x * 0.2, 0.36, 0], size: [0.26, 0.1, 0.1], centre: [x * 0.14, 0, 0] },
    { name: `${side}LowerArm`, parent: `${side}UpperArm`, at: [x * 0.28, 0, 0], size: [0.24, 0.09, 0.09], centre: [x * 0.12, 0, 0] },
    { name: `${side}Hand`, parent: `${side}LowerArm`, at: [x * 0.3, 0, 0], size: [0.1, 0.1, 0.1] },
    { name: `${side}UpperLeg`, parent: "hips", at: [x * 0.1, -0.06, 0], size: [0.14, 0.38, 0.14], centre: [0, -0.2, 0] },
    { name: `${side}LowerLeg`, parent: `${side}UpperLeg`, at: [0, -0.4, 0], size: [0.12, 0.38, 0.12], centre: [0, -0.2, 0] },
    { name: `${side}Foot`, parent: `${side}LowerLeg`, at: [0, -0.4, 0], size: [0.13, 0.08, 0.26], centre: [0, 0, 0.06] },
  ];
}

const ROBOT: Part[] = [
  { name: "hips", at: [0, 0.9, 0], size: [0.34, 0.14, 0.2] },
  { name: "spine", parent: "hips", at: [0, 0.08, 0], size: [0.38, 0.42, 0.22], centre: [0, 0.22, 0] },
  { name: "head", parent: "spine", at: [0, 0.46, 0], size: [0.28, 0.28, 0.28], centre: [0, 0.15, 0] },
  { name: "visor", parent: "head", at: [0, 0.18, 0.16], size: [0.22, 0.07, 0.08] },
  ...limbs("left", 1),
  ...limbs("right", -1),
];

const BONES = ROBOT.map(({ name }, node) => ({ bone: name, node })).filter(({ bone }) => bone !== "visor");
const VRM_0 = { specVersion: "0.0", meta: { title: "Robot" }, humanoid: { humanBones: BONES } };
const VRM_1 = {
  specVersion: "1.0",
  meta: { name: "Robot", authors: ["Hiroba"], licenseUrl: "https://vrm.dev/licenses/1.0/" },
  humanoid: { humanBones: Object.fromEntries(BONES.map(({ bone, node }) => [bone, { node }])) },
};

/** Returns a robot of blocks as a VRM file. */
export function robotVrm(version: "0.x" | "1.0"): Buffer {
  if (version === "1.0") return glb(ROBOT, "#7fb2e5", { extensionsUsed: ["VRMC_vrm"], extensions: { VRMC_vrm: VRM_1 } });
  // VRM 0.x faces the other way.
  const turn = ([x, y, z]: Triple = [0, 0, 0]): Triple => [-x, y, -z];
  const turned = ROBOT.map((part) => ({ ...part, at: turn(part.at), centre: turn(part.centre) }));
  return glb(turned, "#e5b27f", { extensionsUsed: ["VRM"], extensions: { VRM: VRM_0 } });
}

/** Returns a VRM that loads but throws when it moves, because each of its hands copies the other. */
export function faultyVrm(): Buffer {
  const hands = ["leftHand", "rightHand"].map((hand) => ROBOT.findIndex(({ name }) => name === hand));
  const parts = ROBOT.map((part, node) => {
    const constraint = { rotation: { source: hands.find((hand) => hand !== node) } };
    return hands.includes(node) ? { ...part, extensions: { VRMC_node_constraint: { specVersion: "1.0", constraint } } } : part;
  });
  return glb(parts, "#e57f7f", { extensionsUsed: ["VRMC_vrm", "VRMC_node_constraint"], extensions: { VRMC_vrm: VRM_1 } });
}

/** Returns a plain glTF file of one block, whose node has the given name. */
export function blockGltf(name: string): Buffer {
  return glb([{ name, at: [0, 0, 0], size: [1, 1, 1] }], "#cccccc", {});
}

function glb(parts: Part[], color: string, extras: object): Buffer {
  const cube = new BoxGeometry().toNonIndexed();
  const arrays = ["position", "normal"].map((name) => Buffer.from(cube.getAttribute(name).array.buffer));
  const data = Buffer.concat(arrays);
  const joints = parts.map(({ name, at, extensions }, index) => ({
    name,
    extensions,
    translation: at,
    children: [parts.length + index, ...parts.flatMap(({ parent }, child) => (parent === name ? [child] : []))],
  }));
  const blocks = parts.map(({ size, centre }) => ({ mesh: 0, scale: size, translation: centre }));
  const vectors = { componentType: 5126, type: "VEC3", count: cube.getAttribute("position").count };
  const document = JSON.stringify({
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [...joints, ...blocks],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, NORMAL: 1 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [...new Color(color).toArray(), 1], metallicFactor: 0 } }],
    accessors: [{ ...vectors, bufferView: 0, min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] }, { ...vectors, bufferView: 1 }],
    bufferViews: arrays.map(({ length }, i) => ({ buffer: 0, byteOffset: i * length, byteLength: length })),
    buffers: [{ byteLength: data.length }],
    ...extras,
  });
  const text = Buffer.from(document.padEnd(Math.ceil(document.length / 4) * 4));
  const word = (n: number) => Buffer.from(new Uint32Array([n]).buffer);
  const chunks = Buffer.concat([word(text.length), Buffer.from("JSON"), text, word(data.length), Buffer.from("BIN\0"), data]);
  return Buffer.concat([Buffer.from("glTF"), word(2), word(12 + chunks.length), chunks]);
}
