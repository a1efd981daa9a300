// Joins, walks one metre and prints the snapshot that shows it: walker.js URL VERSION PLAYER TOKEN CA_FILE
import { readFileSync } from "node:fs";
import mqtt from "mqtt";

const [url, version, username, password, caFile] = process.argv.slice(2);
const client = await mqtt.connectAsync(url, { protocolVersion: Number(version), username, password, ca: readFileSync(caFile) });
client.on("message", (_topic, payload) => {
  const { entities = [] } = JSON.parse(payload.toString());
  if (entities.some(({ id, pos }) => id === `@${username}` && pos[0] === 1)) {
    console.log(payload.toString());
    client.end();
  }
});
await client.subscribeAsync(`world/w/out/${username}/#`, { qos: 1 });
await client.publishAsync(`world/w/in/${username}/cmd`, '{"op":"join"}', { qos: 1, properties: { userProperties: { engine: "any" } } });
await client.publishAsync(`world/w/in/${username}/input`, '{"move":[1,0],"hold":5}');
