/** The engine's memory during 10,000 frames, each in a process of its own. */
import { join } from 'node:path'
import { runChild } from '../child.ts'
import { megabytes } from '../report.ts'

const FRAMES = 10_000

export default async function* memory() {
  for (const [kind, side] of [
    ['series', 512],
    ['scan', 256],
  ]) {
    const script = join(import.meta.dirname, 'many-frames.ts')
    const peaks = await runChild(script, { kind, side, frames: FRAMES })
    const [early, late] = [peaks[1], peaks.at(-1)]

    yield {
      name: `Memory, at the end of a ${kind} of 10,000`,
      figure: megabytes(late),
      peer: `its second fifth ${megabytes(early)}`,
      target: 'at most 25% more',
      met: late <= 1.25 * early,
    }
  }
}
