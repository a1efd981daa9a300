import { BackSide, Color, CylinderGeometry, Float32BufferAttribute, Group, MathUtils, Mesh, MeshBasicMaterial, MeshLambertMaterial, SphereGeometry, Vector3 } from "three";
import { seeded } from "./random.ts";
import { Sculpture, shade, solids } from "./sculpt.ts";

/** The colour into which distance fades. */
export const HAZE = new Color("#c3dcc2");
const HORIZON = new Color("#fbe9dc");
/** Where the afternoon sun stands, as a direction. */
export const SUN = new Vector3(0.58, 0.66, -0.48).normalize();
export const SKY_RADIUS = 900;

/** Makes what is infinitely far away: keep it centred on the camera. */
export function createSky(): Group {
  return new Group().add(dome(), clouds(), mountains());
}

function dome(): Mesh {
  const geometry = new SphereGeometry(SKY_RADIUS, 16, 40);
  const [low, high, sunlight] = [new Color("#b4defa"), new Color("#4f9be8"), new Color("#fff6dc")];
  const positions = geometry.getAttribute("position");
  const colors = Array.from({ length: positions.count }, (_, i) => {
    const direction = new Vector3().fromBufferAttribute(positions, i).normalize();
    if (direction.y < -0.01) return HAZE.toArray();
    return HORIZON.clone()
      .lerp(low, MathUtils.smoothstep(direction.y, 0, 0.2))
      .lerp(high, MathUtils.smoothstep(direction.y, 0.08, 0.6))
      .lerp(sunlight, MathUtils.smoothstep(direction.dot(SUN), 0.88, 1))
      .toArray();
  });
  geometry.setAttribute("color", new Float32BufferAttribute(colors.flat(), 3));
  const mesh = new Mesh(geometry, new MeshBasicMaterial({ vertexColors: true, side: BackSide, fog: false }));
  mesh.renderOrder = 1; // Drawn last, it fills only the pixels that nothing covers.
  return mesh;
}

function clouds(): Mesh {
  const random = seeded("clouds");
  const sculpture = new Sculpture();
  for (let angle = 0; angle < 2 * Math.PI; angle += random(0.3, 0.55)) {
    const [height, size] = [random(110, 300), random(34, 60)];
    for (let puff = -2; puff <= 2; puff++) {
      const width = size * (1.5 - Math.abs(puff) * 0.3) * random(0.85, 1.15);
      const around = angle + (puff * size) / 1200;
      sculpture.add(solids.bead, "#ffffff", [width, width * 0.55, width], [Math.sin(around) * 760, height + width * 0.2, Math.cos(around) * 760]);
    }
  }
  const material = new MeshLambertMaterial({ color: "#777777", emissive: "#e4e0ec", fog: false });
  return new Mesh(sculpture.finish(), material);
}

function mountains(): Mesh {
  const random = seeded("mountains");
  const sculpture = new Sculpture();
  for (const { distance, color, height } of [
    { distance: 640, color: "#b5c8dd", height: 80 },
    { distance: 480, color: "#b0d2bc", height: 48 },
  ]) {
    for (let angle = 0; angle < 2 * Math.PI; angle += random(0.14, 0.26)) {
      const size = [random(170, 260), height * random(0.6, 1.3), random(170, 260)] as const;
      sculpture.add(solids.mound, shade(color, random(0.93, 1.05)), size, [Math.sin(angle) * distance, -8, Math.cos(angle) * distance], [0, angle, 0]);
    }
  }
  sculpture.add(new CylinderGeometry(0.15, 0.5, 1, 14), "#a6b6dc", [440, 88, 260], [250, 34, 700]);
  sculpture.add(new CylinderGeometry(0.11, 0.5, 1, 14), "#ffffff", [132, 32, 78], [250, 94, 700]);
  return new Mesh(sculpture.finish(), new MeshBasicMaterial({ vertexColors: true, fog: false }));
}
