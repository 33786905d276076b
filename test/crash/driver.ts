/** Inside the engine: the lab's own driver for instrument.ts. */
import { once } from 'node:events'
import { request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { deserialize, serialize } from 'node:v8'
import { defineDriver, z } from 'fiducial'
import { HUNG_AFTER_MS as timeoutMs } from './ledger.ts'
import { reach, setTraps } from './trap.ts'

await setTraps()

export default defineDriver({
  options: z.strictObject({ url: z.string() }),

  async connect({ url }, { name }) {
    async function send(command) {
      if (command.input) reach('send')

      const sent = request(url, { method: 'POST' }).end(serialize({ ...command, pid: process.pid }))
      const [response] = await once(sent, 'response')
      const { value, error } = deserialize(await buffer(response))
      if (error) throw new Error(error)
      return value
    }

    const reading = (parameter) => ({
      kind: 'number',
      description: parameter,
      unit: 'um',
      read: async () => {
        return { value: await send({ kind: 'read', parameter }), at: Date.now(), quality: 'good' }
      },
    })

    const setting = (parameter) => ({
      ...reading(parameter),
      timeoutMs,
      write: (target) => send({ kind: 'move', input: { [parameter]: target } }),
    })

    const axis = (parameter) => ({ ...setting(parameter), limits: [-500, 500], tolerance: 1e-6 })

    await send({ kind: 'connect' })
    return {
      description: 'A microscope that keeps a ledger',
      parameters: {
        x: axis('x'),
        y: axis('y'),
        z: axis('z'),
        shutter: { ...setting('shutter'), kind: 'choice', choices: ['closed', 'open'] },
        pressure: { ...reading('pressure'), unit: 'Pa' },
        signal: { ...reading('signal'), unit: 'V' },
      },
      imager: {
        unit: 'um',
        axes: { x: `${name}.x`, y: `${name}.y` },
        defaultField: { width: 12.8, height: 12.8, step: 0.2 },
        timeoutMs,
        acquire: (field) => send({ kind: 'exposure', input: field }),
      },
      tools: [
        {
          name: 'dose',
          description: 'Gives a dose',
          input: z.object({ amount: z.number() }),
          timeoutMs,
          run: (input) => send({ kind: 'dose', input }),
        },
      ],
      stop: () => send({ kind: 'stop' }),
      close: () => send({ kind: 'close' }),
    }
  },
})
