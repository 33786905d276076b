/** Takes a series or a scan, and sends the peak of its resident memory in each fifth of that. */
import { childInput } from '../child.ts'
import { noisyFrame, openInstantCamera } from './camera.ts'

const { kind, side, frames } = childInput()
const lab = await openInstantCamera(noisyFrame(side))
const newest = lab.engine.store.sql('SELECT coalesce(max(id), 1) FROM frames').pluck()
const peaks = [0, 0, 0, 0, 0]

const sampling = setInterval(() => {
  const fifth = Math.floor((5 * (newest.get() - 1)) / frames)
  peaks[fifth] = Math.max(peaks[fifth], process.memoryUsage.rss())
}, 20)

await lab.time(() => lab[kind](frames))
clearInterval(sampling)
await lab.close()
process.send(peaks)
