import { Volume2 } from "lucide";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import { el } from "../ui/dom.ts";
import { icon } from "../ui/icon.ts";

const BUBBLE_MS = 7000;

/** The name over an avatar's head, with what it has just said and whether it speaks. */
export class Tag extends CSS2DObject {
  private readonly bubble = el("bdi", { className: "bubble" });
  private bubbleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(name: string) {
    super(el("div", { className: "tag" }));
    this.element.append(this.bubble, el("span", { className: "name" }, icon(Volume2), el("bdi", {}, name)));
    this.center.set(0.5, 1);
  }

  get speaking(): boolean {
    return this.element.classList.contains("speaking");
  }

  set speaking(speaking: boolean) {
    this.element.classList.toggle("speaking", speaking);
  }

  say(text: string): void {
    this.bubble.textContent = text;
    clearTimeout(this.bubbleTimer);
    this.bubbleTimer = setTimeout(() => (this.bubble.textContent = ""), BUBBLE_MS);
  }
}
