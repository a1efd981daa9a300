import { orMalformed, SnapshotError } from "./reader.ts";
import { round, type Vec3 } from "../geom.ts";
import type { Body } from "../motion/body.ts";

/** The player's own exact state, from which its client predicts. */
export interface Self {
  /** As it was after input `ack`. */
  readonly body: Body;
  readonly ack: number;
  /** How many inputs still wait. */
  readonly queued: number;
  /** By how many ticks the newest input that named its tick came early; negative if it came late. */
  readonly lead: number;
  /** In metres a second. */
  readonly speed: number;
  readonly seated: boolean;
}

type PackedBody = readonly [number, number, number, number, number, number, number, number];

/** One message of the delta feed, with the keys of docs/feeds.md. */
export interface Snapshot {
  readonly e: number;
  readonly t: number;
  readonly b?: number;
  readonly a?: number;
  readonly s?: PackedBody;
  readonly g?: string;
  readonly q?: number;
  readonly l?: number;
  readonly v?: number;
  readonly z?: boolean;
  readonly m?: boolean;
  readonly d?: Uint8Array | string;
}

export function asSnapshot(message: unknown): Snapshot {
  const { e, t } = (message ?? {}) as Partial<Snapshot>;
  if (typeof e !== "number" || typeof t !== "number") {
    throw new SnapshotError('The snapshot has no epoch or tick. Join with "feed":"delta".');
  }
  return message as Snapshot;
}

/** Returns the records, which JSON has in base64. */
export function recordsOf({ d = new Uint8Array() }: Snapshot): Uint8Array {
  return typeof d === "string" ? Uint8Array.from(orMalformed(() => atob(d)), (char) => char.charCodeAt(0)) : d;
}

const NO_SELF: Self = {
  body: { pos: [0, 0, 0], vel: [0, 0, 0], yaw: 0, airborne: false, ground: "" },
  ack: 0,
  queued: 0,
  lead: 0,
  speed: 0,
  seated: false,
};

/** Fills in what a snapshot leaves out: the body walks straight on, and the rest stays. */
export function selfOf(snapshot: Snapshot, previous: Self | undefined, tickRate: number): Self | undefined {
  const { a, b: back = 1, s, g, q, l, v, z } = snapshot;
  if (a === undefined) return undefined;
  const old = back > 0 && previous ? previous : NO_SELF;
  const ground = g ?? old.body.ground;
  const body: Body = s
    ? { pos: [s[0], s[1], s[2]], vel: [s[3], s[4], s[5]], yaw: s[6], airborne: s[7] !== 0, ground }
    : { ...old.body, pos: walkOn(old.body, back, tickRate), ground };
  return { body, ack: a, queued: q ?? old.queued, lead: l ?? old.lead, speed: v ?? old.speed, seated: z ?? old.seated };
}

function walkOn({ pos, vel }: Body, ticks: number, tickRate: number): Vec3 {
  const along = (axis: 0 | 1 | 2): number => (pos[axis] + ticks * round(vel[axis] / tickRate)) | 0;
  return [along(0), along(1), along(2)];
}
