// Runs Colyseus and Hiroba in turn on each workload, and prints how many times better Hiroba does:
//
//	node compare.js [--hiroba bin/hiroba] [--out dist/bench] [--seconds 8] [--runs 1]
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chart } from "./chart.js";

/** Bytes are per snapshot, so that a server that falls behind its tick rate gains nothing by it. */
const MEASURES = [
  { key: "server_us_per_player_tick", title: "CPU per player per tick", unit: "µs", digits: 1 },
  { key: "bytes_per_snapshot", title: "Bytes per client per tick", unit: "B", digits: 0 },
  { key: "memory_mb", title: "Memory", unit: "MB", digits: 0 },
];

/** A target is the times better than Colyseus that Hiroba should do, for each measure. */
const WORKLOADS = [
  { scenario: "city", players: 1000, motion: "walk", targets: [3, 4, 4] },
  { scenario: "plaza", players: 800, motion: "walk", targets: [2.5, 15, 3] },
  { scenario: "plaza", players: 800, motion: "steer", targets: [2.5, 5, 3] },
  { scenario: "rooms", players: 1024, motion: "walk", targets: [2, 2, 4] },
];

if (parseInt(process.versions.node) < 22) {
  console.error(`Colyseus needs Node 22 or newer, and this is ${process.version}.`);
  process.exit(1);
}

const inCheckout = (path) => join(import.meta.dirname, "../..", path);
const { values: flags } = parseArgs({
  options: {
    hiroba: { type: "string", default: inCheckout("bin/hiroba") },
    out: { type: "string", default: inCheckout("dist/bench") },
    seconds: { type: "string", default: "8" },
    runs: { type: "string", default: "1" },
  },
});

/** Returns the JSON that a program prints. If it fails, it has said why. */
function run(program, args) {
  const { status, stdout, error } = spawnSync(program, args.map(String), { stdio: ["ignore", "pipe", "inherit"] });
  if (status === 0) return JSON.parse(stdout);
  console.error(error?.message ?? "That run failed, so there is nothing to compare. Is the machine otherwise idle?");
  process.exit(1);
}

/** Returns the run whose CPU is the median. */
const median = (runs) => runs.toSorted((a, b) => a[MEASURES[0].key] - b[MEASURES[0].key])[runs.length >> 1];

function compare({ scenario, players, motion, targets }) {
  const name = `${scenario} ${players.toLocaleString("en")}, ${motion}`;
  const [peerRuns, ownRuns] = [[], []];
  for (let i = 0; i < +flags.runs; i++) {
    console.error(`\n${name}: Colyseus`);
    peerRuns.push(run(process.execPath, [join(import.meta.dirname, "measure.js"), scenario, players, motion, flags.seconds]));
    console.error(`${name}: Hiroba`);
    const workload = ["--scenario", scenario, "--players", players, "--motion", motion, "--duration", `${flags.seconds}s`];
    ownRuns.push(run(flags.hiroba, ["bench", "load", "--json", "--transport", "ws", "--cores", 1, ...workload]));
  }
  const [colyseus, hiroba] = [median(peerRuns), median(ownRuns)];
  const ratios = MEASURES.map(({ key }, i) => ({ measure: key, times: colyseus[key] / hiroba[key], target: targets[i] }));
  return { name, ratios, hiroba, colyseus };
}

/** Returns a Markdown table of Hiroba's figure, Colyseus's, and their ratio. */
function table(results) {
  const rows = results.map(({ name, ratios, hiroba, colyseus }) => [
    name,
    ...MEASURES.map(({ key, unit, digits }, i) => {
      const { times, target } = ratios[i];
      const verdict = times >= target ? "" : ` (target ${target})`;
      return `${hiroba[key].toFixed(digits)} / ${colyseus[key].toFixed(digits)} ${unit}: ${times.toFixed(1)}×${verdict}`;
    }),
    `${hiroba.ticks_per_second.toFixed(1)} / ${colyseus.ticks_per_second.toFixed(1)}`,
    `${hiroba.postgres_us_per_player_tick.toFixed(1)} µs`,
  ]);
  const head = ["Hiroba / Colyseus", ...MEASURES.map(({ title }) => title), "Ticks a second", "Postgres CPU"];
  const widths = head.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

const results = WORKLOADS.map(compare);
const machine = { cpu: cpus()[0].model, cores: cpus().length, node: process.version };
mkdirSync(flags.out, { recursive: true });
writeFileSync(join(flags.out, "peer.json"), `${JSON.stringify({ machine, results }, undefined, 2)}\n`);
writeFileSync(join(flags.out, "peer.svg"), chart(MEASURES, results));
console.log(`\n${table(results)}\n\nWrote peer.json and peer.svg in ${flags.out}`);
