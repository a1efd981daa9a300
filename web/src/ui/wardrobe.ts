import { Trash2 } from "lucide";
import type { Upload, Wardrobe } from "../avatar/wardrobe.ts";
import { el, sentence, setText } from "./dom.ts";
import type { Panel } from "./hud.ts";
import { iconButton } from "./icon.ts";

/** The player's own avatar, as far as what it wears goes. Undefined is the mascot. */
export interface Wearer {
  wearing(): string | undefined;
  wear(upload: string | undefined): Promise<unknown>;
}

/** Uploads VRM files, and changes between them and the mascot. */
export class WardrobePanel implements Panel {
  private readonly picker = el("input", { type: "file", accept: ".vrm,.glb", hidden: true });
  private readonly choose = el("button", { className: "primary", onclick: () => this.picker.click() }, "Choose a VRM file");
  private readonly progress = el("progress", { ariaLabel: "Upload", hidden: true });
  private readonly error = el("p", { className: "error", role: "alert" });
  private readonly list = el("ul");
  readonly element = el(
    "section",
    {},
    el("div", { className: "dropzone" }, this.picker, this.choose, el("small", {}, "or drop one anywhere (0.x or 1.0)"), this.progress),
    this.error,
    this.list,
    el("small", {}, "Everyone in a world with you downloads what you wear. Encryption stops casual copying and no more."),
  );
  private wearButtons: Map<string | undefined, HTMLElement> | undefined;

  constructor(
    private readonly wardrobe: Wardrobe,
    private readonly wearer: Wearer,
  ) {
    this.picker.onchange = () => {
      this.upload(this.picker.files?.[0]);
      this.picker.value = "";
    };
  }

  /** Takes files that are dropped anywhere on the page. */
  acceptDrops(screen: HTMLElement, reveal: () => void, signal: AbortSignal): void {
    const hover = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      screen.classList.toggle("dragging", event.type === "dragover");
      if (event.type !== "drop") return;
      reveal();
      this.upload(event.dataTransfer.files[0]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, hover, { signal });
  }

  refresh(): void {
    if (!this.wearButtons) {
      this.wearButtons = new Map();
      this.attempt(() => this.relist());
    }
    for (const [id, button] of this.wearButtons) {
      const worn = id === this.wearer.wearing();
      button.ariaPressed = String(worn);
      setText(button, worn ? "Worn" : "Wear");
    }
  }

  private upload(file: File | undefined): void {
    if (!file || this.choose.disabled) return;
    this.attempt(async () => {
      this.choose.disabled = true;
      Object.assign(this.progress, { hidden: false, value: 0 });
      const { id } = await this.wardrobe.upload(file, (share) => (this.progress.value = share)).finally(() => {
        this.choose.disabled = false;
        this.progress.hidden = true;
      });
      await Promise.all([this.relist(), this.wearer.wear(id)]);
    });
  }

  private async relist(): Promise<void> {
    const { avatars } = await this.wardrobe.list();
    this.wearButtons = new Map();
    this.list.replaceChildren(this.row(undefined), ...avatars.map((upload) => this.row(upload)));
    this.refresh();
  }

  private row(upload: Upload | undefined): HTMLElement {
    const name = upload ? `VRM ${upload.version}, ${(upload.bytes / 2 ** 20).toFixed(1)} MiB` : "Mascot";
    const wear = el("button", { ariaLabel: `Wear ${name}`, onclick: () => this.attempt(() => this.wearer.wear(upload?.id)) }, "Wear");
    const bin = upload ? [iconButton(Trash2, `Delete ${name}`, () => this.attempt(() => this.delete(upload)))] : [];
    this.wearButtons?.set(upload?.id, wear);
    return el("li", {}, el("span", { className: "grow" }, name), ...bin, wear);
  }

  private async delete({ id }: Upload): Promise<void> {
    if (this.wearer.wearing() === id) await this.wearer.wear(undefined);
    await this.wardrobe.delete(id);
    await this.relist();
  }

  private attempt(action: () => Promise<unknown>): void {
    this.error.textContent = "";
    action().catch((error: unknown) => (this.error.textContent = sentence(error)));
  }
}
