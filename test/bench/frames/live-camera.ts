/** A driver whose frames cost nothing, so that what is measured is Fiducial. It notes each Stop. */
import { writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { shapeOfField } from '../../../common/frames/geometry.ts'
import { seededRandom } from '../../../common/random.ts'

const PERIOD_MS = 10

export default {
  options: z.object({ side: z.int(), stopFile: z.string() }),

  async connect({ side, stopFile }) {
    const random = seededRandom(1)
    const planes = [0, 1, 2].map((shift) =>
      new Uint16Array(side * side).map((_, i) => {
        const wave = Math.sin(((i % side) + 9 * shift) / 20) * Math.sin(i / side / 30)
        return 2000 + 1500 * wave + random.between(0, 200)
      }),
    )

    function frameOf(field, number) {
      const channels = [{ name: 'intensity', pixels: planes[number % planes.length] }]
      return { ...shapeOfField(field, 'um'), dtype: 'uint16', channels }
    }

    /** The newest of the frames that it takes every `PERIOD_MS`. */
    async function* stream(field, _settings, _request, { signal }) {
      for (let last = 0; ; ) {
        const number = Math.floor(Date.now() / PERIOD_MS)
        if (number > last) yield { frame: frameOf(field, number), at: number * PERIOD_MS }
        else await sleep(1, undefined, { signal })
        last = number
      }
    }

    return {
      description: 'A camera with ready-made frames',
      parameters: {},
      imager: {
        unit: 'um',
        isCamera: true,
        bitDepth: 12,
        defaultField: { width: side, height: side, step: 1 },
        acquire: async (field) => frameOf(field, 0),
        stream,
      },
      stop: async () => writeFileSync(stopFile, String(Date.now())),
    }
  },
}
