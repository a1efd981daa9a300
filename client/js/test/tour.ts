// A tour of the library against a real server, as a user's program. examples/js-bot's test installs
// the packed tarball outside the checkout, compiles this against its types and runs it.
// Arguments: the server's WebSocket URL, its MQTT URL and an admin's token.
import assert from "node:assert/strict";
import { createConnection, createServer } from "node:net";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@hiroba/client";
import type { Entity, World } from "@hiroba/client";

const [webSocket = "", mqtt = "", adminToken = ""] = process.argv.slice(2);
const running: World[] = [];
const gameLoop = setInterval(() => running.forEach((world) => world.frame()), 16);

async function until(what: string, holds: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 20_000; !holds(); await sleep(10)) assert(Date.now() < deadline, `waited for ${what}`);
}

const x = (entity?: Entity) => entity?.pose.pos[0] ?? NaN;

// bob comes over TCP, through a relay that can be cut.
const sockets: Socket[] = [];
const relay = createServer((near) => {
  const far = createConnection(Number(new URL(mqtt).port), "127.0.0.1");
  sockets.push(near, far);
  near.on("error", () => far.destroy()).pipe(far.on("error", () => near.destroy())).pipe(near);
});
await new Promise<void>((resolve) => relay.listen(0, "127.0.0.1", resolve));

await assert.rejects(connect({ url: webSocket, player: "eve", token: "no token" }), { code: "unauthorized" });
let tokens = 0;
const admin = await connect({ url: `mqtt://127.0.0.1:${(relay.address() as AddressInfo).port}`, token: () => (tokens++, adminToken) });
const alice = await connect({ url: webSocket, player: "alice" });
assert.equal(admin.player, "bob");
await assert.rejects(alice.join("nowhere"), { code: "unknown_world" });

const [hers, his] = [await alice.join("lobby", { instance: "friends" }), await admin.join("lobby", { instance: "friends" })];
assert.match(hers.id, /^lobby\./);
assert.equal(his.id, hers.id);
running.push(hers, his);
const heard: string[] = [];
for (const name of ["appear", "change", "leave"] as const) his.on(name, ({ id }) => heard.push(`${name} ${id}`));
his.on("chat", ({ from, text }) => heard.push(`${from}: ${text}`));
his.on("event", ({ name, data }) => heard.push(`${name} ${JSON.stringify(data)}`));
his.on("voice", ({ from, frame }) => heard.push(`${from} speaks ${[...frame].join()}`));
his.on("state", (state) => heard.push(state));
const hears = (news: string) => until(news, () => heard.includes(news));

// Commands, chat, events, voice and transforms.
await hears("appear @alice");
const { entity } = await hers.command("spawn", { entity: { id: "kite", pos: [0, 5, 0] } });
await hears("appear kite");
await hers.command("set", { entity, props: { colour: "red" } });
await hears("change kite");
assert.deepEqual(his.entities.get(entity)?.props, { colour: "red" });
hers.drive({ entity, pos: [3, 5, 0] });
await until("the kite to move", () => Math.abs(x(his.entities.get(entity)) - 3) < 0.01);
await assert.rejects(hers.command("kick", { player: "bob" }), { name: "HirobaError", code: "forbidden" });
await assert.rejects(hers.say("a".repeat(300_000)), { code: "limit", limit: "max-packet-bytes" });
await hers.command("despawn", { entity });
await hers.say("こんにちは");
await hers.command("emit", { name: "wave", data: [1] });
await Promise.all(["leave kite", "alice: こんにちは", "wave [1]"].map(hears));
let seq = 0;
await until("a frame of voice that is not too late", () => {
  hers.sendVoice(++seq, Uint8Array.of(1, 2, 3));
  return heard.includes("alice speaks 1,2,3");
});

// A lost connection is unseen by the game.
const avatar = his.avatar;
for (const socket of sockets) socket.destroy();
await hears("reconnecting");
await his.say("back");
await hears("joined");
assert.equal(his.avatar, avatar);
assert(tokens >= 2 && !heard.includes("leave @alice"));

// Both come to rest where the server has them, even after the process was frozen like a tab.
const start = x(hers.avatar);
alice.addedLatency = 100;
hers.steer({ move: [1, 0] }, 60);
await until("alice to walk", () => x(his.entities.get("@alice")) > start + 1);
hers.steer({ move: [1, 0] });
Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
await until("all to agree", () => {
  const places = [x(hers.avatar), x(his.entities.get("@alice")), hers.avatar?.serverPose.pos[0] ?? NaN];
  return Math.max(...places) - Math.min(...places) < 0.011 && hers.avatar?.vel[0] === 0;
});

await his.command("kick", { player: "alice" });
await until("alice to be kicked", () => hers.state === "ended");
await assert.rejects(hers.say("hello?"), { code: "kicked" });

// Where clients move themselves, steering sends transforms, and a cheat is put back.
const free = await alice.join("free");
running.push(free);
free.steer({ move: [1, 0] }, 60);
await until("alice to reach the bounds", () => free.avatar?.serverPose.pos[0] === 2);
free.drive({ entity: "@alice", pos: [50, 0, 0] });
await until("a correction", () => free.stats.corrections > 0 && Math.abs(x(free.avatar) - 2) < 0.01);

await free.leave();
// Closing ends even if the connection has died unnoticed.
for (const socket of sockets) socket.destroy();
await Promise.all([alice.close(), admin.close()]);
clearInterval(gameLoop);
relay.close();
console.log("done");
