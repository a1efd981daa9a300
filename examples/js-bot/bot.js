// A bot that says hello and walks a square: npm ci && npm run build && node examples/js-bot/bot.js [URL]
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@hiroba/client";

const url = process.argv[2] ?? "ws://127.0.0.1:8080/mqtt";
const client = await connect({ url, player: "robot", token: process.env.HIROBA_TOKEN });
const world = await client.join("lobby");
world.on("chat", ({ from, text }) => console.log(`${from}: ${text}`));
await world.say("Hello from JavaScript");

for (const move of [[1, 0], [0, 1], [-1, 0], [0, -1]]) {
  world.steer({ move }, 1);
  await sleep(500);
  world.frame();
  console.log(`at [${world.avatar.pose.pos.map((metres) => metres.toFixed(1)).join(" ")}]`);
}
await world.leave();
await client.close();
