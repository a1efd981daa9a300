import type { Client, World } from "@hiroba/client";
import type { Ghost } from "../avatar/ghost.ts";
import type { QualityChoice, QualityGovernor } from "../scene/quality.ts";
import { el, setText } from "./dom.ts";
import type { Panel } from "./hud.ts";

const MOST_ADDED_LATENCY = 600;
const QUALITIES: QualityChoice[] = ["auto", "high", "low"];

const ms = (value: number) => `${value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 })} ms`;
const perSecond = (bytes: number) => (bytes < 1000 ? `${Math.round(bytes)} B/s` : `${(bytes / 1000).toFixed(1)} kB/s`);

/** Shows what the connection is doing, and lets one take the client's tricks away to see what they hide. */
export class NetworkPanel implements Panel {
  readonly element: HTMLElement;
  private readonly figures: { value: HTMLElement; read: () => string }[] = [];

  constructor(client: Client, world: World, ghost: Ghost, governor: QualityGovernor) {
    const figures = [
      this.figure("Round trip", () => ms(client.stats.roundTrip)),
      this.figure("Clock offset", () => ms(client.stats.clockOffset)),
      this.figure("Received", () => perSecond(client.stats.bytesInPerSecond)),
      this.figure("Sent", () => perSecond(client.stats.bytesOutPerSecond)),
      this.figure("Corrections", () => String(world.stats.corrections)),
      this.figure("Render delay", () => ms(world.stats.renderDelay)),
    ];
    this.element = el(
      "section",
      {},
      el("dl", { className: "figures" }, ...figures),
      checkbox("Predict my movement", world.prediction, (on) => (world.prediction = on)),
      checkbox("Interpolate others", world.interpolation, (on) => (world.interpolation = on)),
      checkbox("Ghost at the server's position", ghost.shown, (on) => (ghost.shown = on)),
      latencySlider(client),
      qualityMenu(governor),
    );
  }

  refresh(): void {
    for (const { value, read } of this.figures) setText(value, read());
  }

  private figure(name: string, read: () => string): HTMLElement {
    const value = el("dd");
    this.figures.push({ value, read });
    return el("div", {}, el("dt", {}, name), value);
  }
}

function checkbox(name: string, checked: boolean, set: (on: boolean) => void): HTMLElement {
  const input = el("input", { type: "checkbox", checked });
  input.onchange = () => set(input.checked);
  return el("label", { className: "row" }, input, name);
}

function latencySlider(client: Client): HTMLElement {
  const slider = el("input", { type: "range", max: String(MOST_ADDED_LATENCY), step: "20", value: "0" });
  const amount = el("b", {}, ms(0));
  slider.oninput = () => {
    client.addedLatency = slider.valueAsNumber;
    amount.textContent = ms(slider.valueAsNumber);
  };
  return el("label", {}, el("span", { className: "row" }, el("span", { className: "grow" }, "Added latency"), amount), slider);
}

function qualityMenu(governor: QualityGovernor): HTMLElement {
  const menu = el("select", {}, ...QUALITIES.map((choice) => el("option", { selected: choice === governor.choice }, choice)));
  menu.onchange = () => (governor.choice = QUALITIES[menu.selectedIndex] ?? "auto");
  return el("label", { className: "row" }, el("span", { className: "grow" }, "Graphics"), menu);
}
