import { CanvasTexture, Mesh, MeshBasicMaterial, PlaneGeometry, SRGBColorSpace } from "three";

const PIXELS = [512, 256] as const;
/** Each takes 0.7 MB of the graphics card's memory, and any player can spawn signs. */
export const MAX_LETTERINGS = 128;

/** Lines of text on a see-through plane that faces +Z. */
export class Lettering extends Mesh<PlaneGeometry, MeshBasicMaterial> {
  private static alive = 0;

  /** Returns nothing while too many exist. */
  static of(text: string, width: number, height: number): Lettering | undefined {
    return Lettering.alive < MAX_LETTERINGS ? new Lettering(text, width, height) : undefined;
  }

  private constructor(text: string, width: number, height: number) {
    super(new PlaneGeometry(width, height), new MeshBasicMaterial({ map: paint(text, width / height), transparent: true }));
    Lettering.alive++;
  }

  override dispose(): void {
    Lettering.alive--;
    super.dispose();
    this.geometry.dispose();
    this.material.map?.dispose();
    this.material.dispose();
  }
}

function paint(text: string, aspect: number): CanvasTexture<OffscreenCanvas> {
  const canvas = new OffscreenCanvas(...PIXELS);
  const pen = canvas.getContext("2d")!;
  const [width, height] = [PIXELS[1] * aspect, PIXELS[1]];
  const lines = text.split("\n");
  const lineHeight = (height * 0.8) / Math.max(lines.length, 2);
  pen.scale(PIXELS[0] / width, 1);
  pen.font = `bold ${lineHeight * 0.78}px ${getComputedStyle(document.body).fontFamily}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = "#3a2e3f";
  lines.forEach((line, i) => pen.fillText(line, width / 2, height / 2 + (i - (lines.length - 1) / 2) * lineHeight, width * 0.88));

  const texture = new CanvasTexture(canvas);
  texture.colorSpace = SRGBColorSpace;
  return texture;
}
