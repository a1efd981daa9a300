import {
  BoxGeometry,
  BufferGeometry,
  Color,
  type ColorRepresentation,
  CylinderGeometry,
  Euler,
  Float32BufferAttribute,
  IcosahedronGeometry,
  Matrix4,
  MeshLambertMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

export type Triple = readonly [number, number, number];

/** The one material of everything sculpted. Colour is in the vertices. */
export const clay = new MeshLambertMaterial({ vertexColors: true });

/** Solids that fill a unit cube, to be stretched into place. */
export const solids = {
  box: new BoxGeometry(),
  // Its poles lie along Z, so two balls one behind the other meet in a clean curve.
  ball: new SphereGeometry(0.5, 20, 12).rotateX(Math.PI / 2),
  bead: new SphereGeometry(0.5, 10, 6),
  rock: faceted(new IcosahedronGeometry(0.5, 1)),
  mound: new SphereGeometry(0.5, 9, 5),
  chip: faceted(new IcosahedronGeometry(0.5, 0)),
  post: new CylinderGeometry(0.5, 0.5, 1, 10),
  disc: new CylinderGeometry(0.5, 0.5, 1, 40),
  trunk: faceted(new CylinderGeometry(0.32, 0.5, 1, 7)),
  cone: faceted(new CylinderGeometry(0, 0.5, 1, 8)),
  roof: faceted(new CylinderGeometry(0.08, Math.SQRT1_2, 1, 4).rotateY(Math.PI / 4)),
};

/** Only geometries of one kind can be merged, and indexed ones have fewer vertices to transform. */
function indexedCopy(solid: BufferGeometry): BufferGeometry {
  const copy = new BufferGeometry().copy(solid);
  return copy.index ? copy : copy.setIndex(Array.from({ length: copy.getAttribute("position").count }, (_, i) => i));
}

function faceted(solid: BufferGeometry): BufferGeometry {
  const flat = solid.index ? solid.toNonIndexed() : solid;
  flat.computeVertexNormals();
  return flat;
}

/** Returns the colour made lighter or darker. Past 1 it seems to glow. */
export function shade(color: ColorRepresentation, brightness: number): Color {
  return new Color(color).multiplyScalar(brightness);
}

/** Gathers coloured solids into one geometry, which takes one draw call. */
export class Sculpture {
  private readonly parts: BufferGeometry[] = [];

  /** Adds a solid with its size, centre and rotation, and returns it for further attributes. */
  add(solid: BufferGeometry, color: ColorRepresentation, size: Triple, at: Triple = [0, 0, 0], turn: Triple = [0, 0, 0]) {
    const rotation = new Quaternion().setFromEuler(new Euler(...turn, "YXZ"));
    const part = indexedCopy(solid).applyMatrix4(new Matrix4().compose(new Vector3(...at), rotation, new Vector3(...size)));
    part.deleteAttribute("uv");
    fill(part, "color", new Color(color).toArray());
    this.parts.push(part);
    return part;
  }

  finish(): BufferGeometry {
    return mergeGeometries(this.parts);
  }
}

/** Gives every vertex the same value of an attribute. */
export function fill(part: BufferGeometry, attribute: string, value: readonly number[]): void {
  const values = new Float32Array(part.getAttribute("position").count * value.length);
  for (let i = 0; i < values.length; i += value.length) values.set(value, i);
  part.setAttribute(attribute, new Float32BufferAttribute(values, value.length));
}
