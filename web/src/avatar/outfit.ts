import type { Body } from "./gait.ts";

/** Which body an avatar is drawn in: its placeholder, until the one that it should wear has loaded. */
export class Outfit<B extends Pick<Body, "dispose"> = Body> {
  body: B;
  /** The file that the body came from, or undefined for the placeholder. */
  worn: string | undefined;
  changedAt = 0;
  private wanted: string | undefined;
  private loading = new AbortController();

  constructor(
    private readonly placeholder: B,
    private readonly load: (file: string, signal: AbortSignal) => Promise<B>,
    private readonly onError: (error: unknown) => void,
  ) {
    this.body = placeholder;
  }

  /** May be called every frame. A load that is overtaken, by another file or by leaving, is thrown away. */
  wear(file: string | undefined): void {
    if (file === this.wanted) return;
    this.wanted = file;
    this.loading.abort();
    this.change(this.placeholder, undefined);
    if (file === undefined) return;

    const { signal } = (this.loading = new AbortController());
    this.load(file, signal).then(
      (body) => (signal.aborted ? body.dispose() : this.change(body, file)),
      (error: unknown) => signal.aborted || this.onError(error),
    );
  }

  /** Goes back to the placeholder until another file is asked for. */
  discard(error: unknown): void {
    this.change(this.placeholder, undefined);
    this.onError(error);
  }

  dispose(): void {
    this.wear(undefined);
    this.placeholder.dispose();
  }

  private change(body: B, file: string | undefined): void {
    if (this.body !== this.placeholder) this.body.dispose();
    this.body = body;
    this.worn = file;
    this.changedAt = performance.now();
  }
}
