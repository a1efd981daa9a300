/** Voice is mono Opus, in frames of 20 ms. */
export const SAMPLE_RATE = 48_000;
export const FRAME_SECONDS = 0.02;
export const FRAME_SAMPLES = SAMPLE_RATE * FRAME_SECONDS;
export const OPUS = { codec: "opus", sampleRate: SAMPLE_RATE, numberOfChannels: 1 };

/** Returns how loud samples are, from 0 for silence to 1 for a raised voice. */
export function loudness(samples: Float32Array): number {
  const energy = samples.reduce((sum, sample) => sum + sample * sample, 0);
  return Math.min(1, 8 * Math.sqrt(energy / samples.length));
}
