import { CanvasTexture, Mesh, MeshLambertMaterial, PlaneGeometry, RepeatWrapping, SRGBColorSpace, type Vector3 } from "three";
import { seeded } from "./random.ts";

/** The metres after which the grass repeats, and the width of the meadow in such tiles. */
const TILE = 24;
const TILES = 30;

/** The floor of a world that names no model. It follows the camera, so it never ends. */
export class Meadow extends Mesh {
  constructor() {
    const plane = new PlaneGeometry(TILE * TILES, TILE * TILES, 10, 10).rotateX(-Math.PI / 2);
    super(plane, new MeshLambertMaterial({ map: paintGrass() }));
    this.receiveShadow = true;
  }

  follow(eye: Vector3): void {
    this.position.x = Math.round(eye.x / TILE) * TILE;
    this.position.z = Math.round(eye.z / TILE) * TILE;
  }
}

function paintGrass(): CanvasTexture<OffscreenCanvas> {
  const pixels = 1024;
  const canvas = new OffscreenCanvas(pixels, pixels);
  const pen = canvas.getContext("2d", { willReadFrequently: true })!;
  const random = seeded("grass");
  const scatter = (count: number, color: string, smallest: number, largest: number) => {
    pen.fillStyle = color;
    for (let i = 0; i < count; i++) {
      const [x, y, radius] = [random(0, pixels), random(0, pixels), random(smallest, largest)];
      pen.beginPath();
      // A dot that crosses an edge comes back in at the opposite one.
      for (const left of [x, x + (x < pixels / 2 ? pixels : -pixels)]) {
        for (const top of [y, y + (y < pixels / 2 ? pixels : -pixels)]) pen.roundRect(left - radius, top - radius, 2 * radius, 2 * radius, radius);
      }
      pen.fill();
    }
  };
  pen.fillStyle = "#94c973";
  pen.fillRect(0, 0, pixels, pixels);
  scatter(50, "#b4dc8030", 30, 110);
  scatter(50, "#6fb56a28", 30, 110);
  scatter(900, "#6aa85c70", 1.5, 3);
  scatter(160, "#fffbea", 1.5, 2.6);
  scatter(110, "#ffd3e0", 1.5, 2.6);

  const texture = new CanvasTexture(canvas);
  texture.colorSpace = SRGBColorSpace;
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.repeat.set(TILES, TILES);
  return texture;
}
