import { setImmediate as yieldThread } from 'node:timers/promises'

/** A few milliseconds' work. */
const BAND_PIXELS = 2 ** 20

/**
 * Works through `rows` a band at a time, and leaves the thread free for Stop in between. To copy a
 * frame to a worker would take as long as one pass over it.
 */
export async function inBands(
  rows: number,
  pixelsInRow: number,
  work: (from: number, to: number) => void,
): Promise<void> {
  const band = Math.ceil(BAND_PIXELS / pixelsInRow)

  for (let from = 0; from < rows; from += band) {
    work(from, Math.min(from + band, rows))
    await yieldThread()
  }
}
