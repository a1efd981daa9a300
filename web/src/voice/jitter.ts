import { FRAME_SECONDS } from "./format.ts";

const LEAST_DELAY = 0.06;
const MOST_DELAY = 0.3;
/** A frame that comes too late adds this much delay, and each that comes in time takes a little back. */
const GROWTH = 0.04;
const DECAY = 0.0001;
/** Frames that would wait this much longer than the delay are dropped: talk must stay live. */
const MOST_BACKLOG = 0.2;

/**
 * Decides when one speaker's frames play, in seconds on the audio clock.
 *
 * Frames come in order but unevenly. Each run of speech starts after a delay and then plays
 * without gaps. Senders count the silent frames that they skip, so a gap in seq is a pause.
 */
export class JitterBuffer {
  delay = LEAST_DELAY;
  private lastSeq = Number.NaN;
  private playedUntil = 0;

  /** Returns when to play the frame that has arrived now, or undefined to drop it. */
  schedule(seq: number, now: number, duration = FRAME_SECONDS): number | undefined {
    const continues = seq === this.lastSeq + 1;
    const ranDry = this.playedUntil < now;
    this.lastSeq = seq;
    if (continues) this.delay = Math.min(MOST_DELAY, Math.max(LEAST_DELAY, this.delay + (ranDry ? GROWTH : -DECAY)));

    const start = continues && !ranDry ? this.playedUntil : Math.max(this.playedUntil, now + this.delay);
    if (start > now + this.delay + MOST_BACKLOG) return undefined;
    this.playedUntil = start + duration;
    return start;
  }
}
