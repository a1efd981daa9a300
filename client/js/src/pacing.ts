// How far ahead of the world clock inputs are made, and how far behind it others are drawn.
// Both are measured, and change gradually so that nothing is seen to jump.

import { clamp } from "./geom.ts";

/** Neither time runs more than this much faster or slower while it moves to a new target. */
const SLEW = 0.1;
const MAX_LEAD = 1000;
const REVIEW_PERIOD = 1000;

/** A duration that follows its target. */
class Slewed {
  target: number;
  #value: number;
  #at = Infinity;

  constructor(value: number) {
    this.target = this.#value = value;
  }

  at(now: number): number {
    const most = SLEW * Math.max(0, now - this.#at);
    this.#value += clamp(this.target - this.#value, -most, most);
    this.#at = now;
    return this.#value;
  }
}

/** Aims inputs to reach the server just before their ticks, by what it reports of its queue. */
export class InputPace {
  /** Ticks to leave out, because inputs that a stall held up are still queued at the server. */
  surplus = 0;
  readonly #tickLength: number;
  readonly #lead: Slewed;
  #leads: number[] = [];
  #backlog = Infinity;
  #since = 0;

  constructor(tickLength: number, roundTrip: number) {
    this.#tickLength = tickLength;
    this.#lead = new Slewed(Math.min(MAX_LEAD, roundTrip * 0.7 + tickLength / 4));
  }

  lead(now: number): number {
    return this.#lead.at(now);
  }

  /** Takes the server's word on how many ticks early the last input came, and how many wait. */
  report(now: number, early: number, queued: number): void {
    if (this.#leads.length === 0) this.#since = now;
    this.#leads.push(early);
    this.#backlog = Math.min(this.#backlog, queued - Math.max(0, early) - 1);
    if (now - this.#since < REVIEW_PERIOD) return;

    const leads = this.#leads.sort((a, b) => a - b);
    const [least, median] = [leads[0]!, leads[leads.length >> 1]!];
    // A stall makes a few inputs very late, and is no reason to be that early ever after.
    const change = median < 0 ? -median : least < 0 ? 0.25 : -least / 2;
    if (change !== 0) this.#lead.target = clamp(this.lead(now) + change * this.#tickLength, -MAX_LEAD, MAX_LEAD);
    this.surplus = Math.max(0, this.#backlog);
    [this.#leads, this.#backlog] = [[], Infinity];
  }
}

const DELAY_WINDOW = 100;
const DELAY_QUANTILE = 0.98;
const DELAY_MARGIN = 5;
const MAX_LATENESS = 1000;

/** Sizes the interpolation buffer so that it seldom runs dry before the next snapshot comes. */
export class RenderDelay {
  readonly #interval: number;
  readonly #delay: Slewed;
  readonly #needs: number[] = [];

  constructor(snapshotInterval: number, roundTrip: number) {
    this.#interval = snapshotInterval;
    this.#delay = new Slewed(snapshotInterval + roundTrip * 0.7 + DELAY_MARGIN);
  }

  at(now: number): number {
    return this.#delay.at(now);
  }

  /** Takes how old the newest known tick was when a snapshot came to follow it. */
  report(need: number): void {
    if (need > this.#interval + MAX_LATENESS) return; // An outage or a sleeping tab, and not jitter.
    if (this.#needs.push(need) > DELAY_WINDOW) this.#needs.shift();
    const sorted = this.#needs.toSorted((a, b) => a - b);
    this.#delay.target = sorted[Math.floor(sorted.length * DELAY_QUANTILE)]! + DELAY_MARGIN;
  }
}
