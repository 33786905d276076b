/** Inside the engine: the lab's own driver for instrument.ts. */
import { once } from 'node:events'
import { request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { deserialize, serialize } from 'node:v8'
import { defineDriver, z } from 'fiducial'
import { reach, watchWrites } from './trap.ts'

watchWrites()

export default defineDriver({
  options: z.strictObject({ url: z.string() }),

  async connect({ url }, { name }) {
    async function send(command) {
      if (command.kind !== 'read') reach('send')

      const sent = request(url, { method: 'POST' }).end(serialize(command))
      const [response] = await once(sent, 'response')
      return deserialize(await buffer(response))
    }

    const reading = (parameter) => ({
      kind: 'number',
      description: parameter,
      unit: 'um',
      read: async () => {
        return { value: await send({ kind: 'read', parameter }), at: Date.now(), quality: 'good' }
      },
    })

    const axis = (parameter) => ({
      ...reading(parameter),
      limits: [-500, 500],
      tolerance: 1e-6,
      write: (target) => send({ kind: 'move', input: { [parameter]: target } }),
    })

    return {
      description: 'A microscope that keeps a ledger',
      parameters: {
        x: axis('x'),
        y: axis('y'),
        z: axis('z'),
        signal: { ...reading('signal'), unit: 'V' },
      },
      imager: {
        unit: 'um',
        axes: { x: `${name}.x`, y: `${name}.y` },
        defaultField: { width: 12.8, height: 12.8, step: 0.2 },
        acquire: (field) => send({ kind: 'exposure', input: field }),
      },
      tools: [
        {
          name: 'dose',
          description: 'Gives a dose',
          input: z.object({ amount: z.number() }),
          run: (input) => send({ kind: 'dose', input }),
        },
      ],
      stop: async () => {},
    }
  },
})
