/** What a frame may cost. */
export interface Quality {
  /** The share of the screen's resolution to draw at. */
  resolution: number;
  shadows: boolean;
}

export type QualityChoice = "auto" | "high" | "low";

const HIGH: Quality = { resolution: 1, shadows: true };
const LOW: Quality = { resolution: 0.5, shadows: false };
const STEPS = [HIGH, { ...HIGH, resolution: 0.75 }, { ...LOW, resolution: 0.75 }, LOW];

/** Slower than this misses 25 frames a second; a phone that saves power at 30 is left alone. */
const SLOW_FRAME_MS = 40;
const PATIENCE_MS = 1500;
/** No one frame counts for more, so that a hidden tab or a loading model is not held against the GPU. */
const LONGEST_FRAME_MS = 300;

/** Lowers the quality, a step at a time, while frames stay slow. */
export class QualityGovernor {
  private step = 0;
  private slowMs = 0;

  constructor(public choice: QualityChoice) {}

  /** Takes the time since the last frame, and returns the quality of the next. */
  next(frameMs: number): Quality {
    if (this.choice !== "auto") return this.choice === "high" ? HIGH : LOW;
    const counted = Math.min(frameMs, LONGEST_FRAME_MS);
    this.slowMs = Math.max(0, this.slowMs + (frameMs > SLOW_FRAME_MS ? counted : -counted));
    if (this.slowMs > PATIENCE_MS) {
      this.step++;
      this.slowMs = 0;
    }
    return STEPS[Math.min(this.step, STEPS.length - 1)]!;
  }
}
