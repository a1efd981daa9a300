// What a frame costs with 800 steering players in view: CBOR, the delta feed and interpolation.
// The snapshots come on standard input from the server's own encoder; see `npm run bench`.
import { text } from "node:stream/consumers";
import { decode } from "cborg";
import { Replica } from "../dist/replica.js";

const FRAMES_PER_SNAPSHOT = 3;
const WARM_UP = 100;

const [joined, ...lines] = (await text(process.stdin)).trim().split("\n");
const replica = new Replica(JSON.parse(joined), 0);
const costs = [];
for (const [tick, line] of lines.entries()) {
  const payload = Buffer.from(line, "base64");
  for (let frame = 0; frame < FRAMES_PER_SNAPSHOT; frame++) {
    const now = replica.scene.timeOf(tick + 1 + frame / FRAMES_PER_SNAPSHOT);
    const start = performance.now();
    if (frame === 0 && replica.apply(decode(payload), now).outcome !== "applied") throw new Error("A snapshot was not applied.");
    const moment = { now, past: now - replica.delay.at(now) };
    for (const entity of replica.entities.values()) entity.draw(moment);
    if (tick >= WARM_UP) costs.push(performance.now() - start);
  }
}

costs.sort((a, b) => a - b);
const quantile = (share) => costs[Math.floor(costs.length * share)].toFixed(2);
const mean = (costs.reduce((sum, cost) => sum + cost) / costs.length).toFixed(2);
console.log(`${replica.entities.size} players, ${costs.length} frames: mean ${mean} ms, p50 ${quantile(0.5)} ms, p99 ${quantile(0.99)} ms`);
