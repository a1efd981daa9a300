export type Vec3 = readonly [number, number, number];
export type Quat = readonly [number, number, number, number];

export interface Transform {
  readonly pos: Vec3;
  readonly rot: Quat;
  readonly scale: Vec3;
}

export interface Anim {
  readonly clip: string;
  readonly start?: number;
  readonly speed?: number;
}

/** What an entity is, under the names of the world file. */
export type Traits = Readonly<Record<string, unknown>>;

export interface Body {
  readonly pos: Vec3;
  readonly vel: Vec3;
  readonly yaw: number;
  readonly airborne: boolean;
  readonly ground: string;
}
