import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { decodeImage } from '../../../common/frames/decode-image.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { python } from './python.ts'

/** A plane's value is 10 times its channel, plus its slice. */
const SCRIPT = `
import numpy as np, tifffile
by_channel = np.add.outer(10 * np.arange(2), np.arange(3)).astype("u2")[..., None, None] * np.ones((8, 8), "u2")
by_slice = by_channel.swapaxes(0, 1)
def write(name, data, axes, **kind):
    metadata = {"axes": axes, **({"Channel": {"Name": ["DAPI", "GFP"]}} if "ome" in kind else {})}
    tifffile.imwrite(name, data, photometric="minisblack", metadata=metadata, **kind)
write("channels-first.ome.tif", by_slice, "ZCYX", ome=True)
write("slices-first.ome.tif", by_channel, "CZYX", ome=True)
write("hyperstack.tif", by_slice, "ZCYX", imagej=True)
write("stack.tif", by_channel[0], "ZYX", imagej=True)
`

test('channels that have pages of their own are read from the first slice', async (context) => {
  context.skip(!python, 'needs Python with NumPy, tifffile and Pillow')
  const folder = scratchFolder()
  execFileSync(python, ['-c', SCRIPT], { cwd: folder })

  async function channelsOf(file) {
    const { frame } = await decodeImage(join(folder, file), { allChannels: true })
    return Object.fromEntries(frame.channels.map(({ name, pixels }) => [name, pixels[0]]))
  }
  expect(await channelsOf('channels-first.ome.tif')).toEqual({ DAPI: 0, GFP: 10 })
  expect(await channelsOf('slices-first.ome.tif')).toEqual({ DAPI: 0, GFP: 10 })
  expect(await channelsOf('hyperstack.tif')).toEqual({ 'channel 0': 0, 'channel 1': 10 })
  expect(await channelsOf('stack.tif')).toEqual({ grey: 0 })
})
