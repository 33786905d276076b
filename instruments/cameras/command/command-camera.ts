import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import type { Frame } from '../../../common/frames/frame.ts'
import { readImage } from '../../../common/frames/read-image.ts'
import {
  type Hide,
  type Setting,
  secretHider,
  settingsOfArguments,
} from '../../../common/secrets.ts'
import { defineDriver } from '../../contract.ts'
import { keepConnected } from '../../keep-connected.ts'
import { bareCamera, LONGEST_WAIT_MS } from '../bare-camera.ts'
import { environmentWith, findProgram, runProgram } from './program.ts'

const FILE = '{file}'
const LINES_QUOTED = 8

const Text = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string({ error: `Put this in quotes, as in "${FILE}".` }),
)

const Options = z
  .strictObject({
    command: z.string().min(1).describe('A program on PATH, or a path from the lab file'),
    args: z.array(Text).describe('Its arguments. {file} becomes the path at which to save'),
    format: z
      .enum(['png', 'jpg', 'jpeg', 'tif', 'tiff', 'npy'])
      .default('png')
      .describe('The kind of file that it saves'),
    env: z
      .record(z.string(), Text)
      .default({})
      .describe('Environment variables for the program')
      .meta({ secret: true }),
    timeoutMs: z
      .int()
      .positive()
      .max(LONGEST_WAIT_MS)
      .default(30_000)
      .describe('After this the program is ended')
      .meta(form({ label: 'Timeout', unit: 'ms' })),
  })
  .refine(({ args }) => args.some((arg) => arg.includes(FILE)), {
    path: ['args'],
    error: `One argument must hold "${FILE}", the path at which to save the picture.`,
  })

/** A program that saves one picture each time that it is run. */
export const commandCamera = defineDriver({
  options: Options,

  async connect({ command, args, format, env: given, timeoutMs }, context) {
    const program = basename(command)
    const env = environmentWith(given)
    const cwd = context.resolvePath('.')
    const hide = hiderOf(args, given)

    const found = await keepConnected(context, async () => {
      const wanted = program === command ? command : context.resolvePath(command)
      const path = await findProgram(wanted, env.PATH ?? '')
      return { path, close: async () => {} }
    })

    async function saveTo(file: string, signal: AbortSignal): Promise<Frame> {
      const { path } = found.current()
      const filled = args.map((arg) => arg.replaceAll(FILE, () => file))
      const late = AbortSignal.timeout(timeoutMs)

      const until = AbortSignal.any([signal, late])
      const { failure, stderr } = await runProgram({ path, args: filled, cwd, env }, until)
      signal.throwIfAborted()

      const tell = (what: string) => `${context.name}: ${program} ${what}${quote(hide(stderr))}`
      if (failure && late.aborted) {
        throw new ContactLost(tell(`did not finish within ${timeoutMs / 1000} s, and was ended.`))
      }
      if (failure) throw new Error(tell(`${failure}.`))
      if (!existsSync(file)) throw new Error(tell(`ended without saving a picture at ${FILE}.`))

      const image = await readImage(file, { name: 'saved a bad picture' }).catch((error) => {
        throw new Error(tell(messageOf(error)))
      })
      return image.frame
    }

    /** Each picture has a new folder, so that an earlier one can't be taken for it. */
    async function take(signal: AbortSignal): Promise<Frame> {
      const folder = await mkdtemp(join(tmpdir(), 'fiducial-camera-'))
      try {
        return await saveTo(join(folder, `picture.${format}`), signal)
      } finally {
        await rm(folder, { recursive: true, force: true, maxRetries: 3 })
      }
    }

    const description = `A camera whose pictures are taken by ${program}.`
    return bareCamera(
      { description, timeoutMs, take, reconnect: found.reconnect, close: found.close },
      context,
    )
  },
})

/** Any value of `env` may be a secret. */
function hiderOf(args: readonly string[], env: Readonly<Record<string, string>>): Hide {
  const variables = Object.values(env).map((value): Setting => ['secret', value])
  return secretHider([...variables, ...settingsOfArguments(args)])
}

/** A program's last words, less the user and query of any address. */
function quote(stderr: string): string {
  const said = stderr.replace(/:\/\/[^/\s]*@/g, '://').replace(/(:\/\/[^?\s]*)\?\S*/g, '$1')

  const lines = said.split(/[\r\n]+/).filter((line) => line.trim())
  return lines.length > 0 ? ` It said:\n${lines.slice(-LINES_QUOTED).join('\n')}` : ''
}
