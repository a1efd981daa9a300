import { Mic, MicOff } from "lucide";
import { el, setText } from "./dom.ts";
import { icon } from "./icon.ts";

const KEYS = { WASD: "walk", Space: "jump", Q: "wave", Enter: "chat" };

/** The buttons in the corner, and the line that tells of the keys. */
export class ActionBar {
  private readonly label = el("bdi");
  private readonly use = el("button", { hidden: true }, this.label, el("kbd", { ariaHidden: "true" }, "E"));
  private readonly jump = el("button", { className: "jump" }, "Jump");
  private readonly microphone = el("button", { className: "microphone", ariaLabel: "Microphone" });
  readonly element = el(
    "div",
    {},
    el("p", { className: "keys" }, ...Object.entries(KEYS).map(([key, what]) => el("span", {}, el("kbd", {}, key), ` ${what}`))),
    el("div", { className: "actions" }, this.use, this.jump, this.microphone),
  );

  constructor(on: { use(): void; jump(): void; microphone(): void }) {
    this.microphone.onclick = on.microphone;
    // A finger makes no click while another is on the stick, so these act on the press itself.
    for (const [button, action] of [[this.use, on.use], [this.jump, on.jump]] as const) {
      button.onpointerdown = action;
      button.onclick = ({ detail: presses }) => presses === 0 && action();
    }
  }

  refresh(action: string | undefined, microphone: { isOpen: boolean; level: number }): void {
    this.use.hidden = !action;
    setText(this.label, action ?? "");
    this.microphone.style.setProperty("--level", microphone.level.toFixed(2));
    if (this.microphone.ariaPressed === String(microphone.isOpen)) return;
    this.microphone.ariaPressed = String(microphone.isOpen);
    const [picture, state] = microphone.isOpen ? [Mic, "Mic on"] : [MicOff, "Mic off"];
    this.microphone.replaceChildren(icon(picture), el("span", {}, state), el("kbd", {}, "M"));
  }
}
