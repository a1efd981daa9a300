import { SendHorizontal, X } from "lucide";
import { colorOf } from "../avatar/mascot.ts";
import { el } from "./dom.ts";
import { icon, iconButton } from "./icon.ts";

export interface Person {
  id: string;
  name: string;
}

/** A line of chat, with its people's names looked up. */
export interface Line {
  from: Person;
  to?: Person | undefined;
  text: string;
  time: number;
}

const KEPT_LINES = 200;

/** The chat log, and the field to type in. */
export class ChatBox {
  private readonly log = el("ol", { role: "log", ariaLabel: "Chat", tabIndex: 0 });
  private readonly input = el("input", { type: "text", ariaLabel: "Message", placeholder: "Say something…", enterKeyHint: "send" });
  private readonly recipientButton = el("button", { type: "button", title: "Stop whispering", hidden: true, onclick: () => this.whisperTo(undefined) });
  private readonly form = el("form", { className: "card", autocomplete: "off" }, this.recipientButton, this.input);
  readonly element = el("section", { className: "chat" }, this.log, this.form);
  private recipient: Person | undefined;
  private lines: { line: Line; item: HTMLElement }[] = [];

  /** say resolves to whether the line was accepted; onDone hands the keyboard back. */
  constructor(
    private readonly say: (text: string, to: string | undefined) => Promise<boolean>,
    private readonly onDone: () => void,
  ) {
    this.form.append(Object.assign(iconButton(SendHorizontal, "Send"), { type: "submit", className: "send" }));
    // The Enter that confirms an input method's text submits no form, so there is no key to watch.
    this.form.onsubmit = (event) => {
      event.preventDefault();
      void this.submit();
    };
  }

  focus(): void {
    this.input.focus();
  }

  whisperTo(person: Person | undefined): void {
    this.recipient = person;
    this.recipientButton.hidden = !person;
    this.recipientButton.replaceChildren(el("bdi", {}, `To ${person?.name}`), icon(X));
    this.focus();
  }

  /** Puts a line in its place by time. One that is there already, as after a reconnection, is ignored. */
  add(line: Line): void {
    const same = (other: Line) => other.time === line.time && other.from.id === line.from.id && other.text === line.text;
    if (this.lines.some((entry) => same(entry.line))) return;
    const following = this.log.scrollHeight - this.log.scrollTop - this.log.clientHeight < 30;
    const index = this.lines.findLastIndex((entry) => entry.line.time <= line.time) + 1;
    const item = render(line);
    this.log.insertBefore(item, this.lines[index]?.item ?? null);
    this.lines.splice(index, 0, { line, item });
    if (this.lines.length > KEPT_LINES) this.lines.shift()?.item.remove();
    if (following) this.log.scrollTop = this.log.scrollHeight;
  }

  /** Takes a player's lines out of the log. */
  forget(player: string): void {
    for (const { line, item } of this.lines) if (line.from.id === player) item.remove();
    this.lines = this.lines.filter(({ line }) => line.from.id !== player);
  }

  private async submit(): Promise<void> {
    const text = this.input.value.trim();
    this.input.value = "";
    this.onDone();
    this.log.scrollTop = this.log.scrollHeight;
    if (text && !(await this.say(text, this.recipient?.id))) this.input.value ||= text;
  }
}

function render({ from, to, text, time }: Line): HTMLElement {
  const sender = el("bdi", { className: "from", title: from.id }, from.name);
  sender.style.setProperty("--color", colorOf(from.name));
  const whisper = to ? [el("em", {}, "to ", el("bdi", {}, to.name))] : [];
  const settings = { className: to ? "whisper" : "", title: new Date(time).toLocaleTimeString() };
  return el("li", settings, sender, ...whisper, el("bdi", {}, text));
}
