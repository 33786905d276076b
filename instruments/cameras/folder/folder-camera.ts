import { opendir } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { messageOf } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import type { Frame } from '../../../common/frames/frame.ts'
import { defineDriver } from '../../contract.ts'
import { keepConnected } from '../../keep-connected.ts'
import { bareCamera, LONGEST_WAIT_MS } from '../bare-camera.ts'
import type { Fingerprint } from './examine.ts'
import { FolderWatch } from './folder-watch.ts'

const POLL_MS = 50

/** Programs give their unfinished files names that start with a dot or a tilde, or end otherwise. */
const ANY_PICTURE = /^[^.~].*\.(tiff?|png|jpe?g|npy)$/i

const Time = z.int().positive().max(LONGEST_WAIT_MS)

const Options = z.strictObject({
  folder: z.string().min(1).describe('Where the other program saves its pictures'),
  pattern: z
    .string()
    .regex(/^[^/\\]+$/, 'A pattern is a file name with * and ?, and has no folder in it.')
    .optional()
    .describe('Which files to take, such as scan_*.tif'),
  skip: z
    .int()
    .nonnegative()
    .default(1)
    .describe('How many new pictures to pass over. 0 if you take each by hand'),
  timeoutMs: Time.default(60_000)
    .describe('How long to wait for a picture')
    .meta(form({ label: 'Timeout', unit: 'ms' })),
  quietMs: Time.default(300)
    .describe('How long a TIFF or NPY file must stay the same')
    .meta(form({ label: 'Quiet', unit: 'ms' })),
  pauseMs: Time.default(5000)
    .describe('The same, for a file that looks unfinished')
    .meta(form({ label: 'Pause', unit: 'ms' })),
})

/** A folder in which other software saves its pictures. Nothing in it is ever changed. */
export const folderCamera = defineDriver({
  options: Options,

  async connect({ pattern, timeoutMs, ...options }, context) {
    const folder = context.resolvePath(options.folder)
    const names = pattern ? expressionOf(pattern) : ANY_PICTURE
    const isWanted = (name: string) => names.test(name)
    let previous: Fingerprint | undefined

    const link = await keepConnected(context, async (onLost) => {
      await checkFolder(folder)
      return { onLost, close: async () => {} }
    })

    async function waitForPicture(signal: AbortSignal): Promise<Frame> {
      const watch = new FolderWatch({ ...options, folder, isWanted, log: context.log })
      await watch.begin(previous)
      context.log(`Waiting for a picture in ${folder}`)

      for (const end = performance.now() + timeoutMs; performance.now() < end; ) {
        await sleep(POLL_MS, undefined, { signal })
        const picture = await watch.poll(signal)
        if (!picture) continue

        context.log(`Read ${picture.name}`)
        previous = picture.print
        return picture.frame
      }

      const late = `no new picture came to ${folder} within ${timeoutMs / 1000} s.`
      throw new Error(`${context.name}: ${late} ${watch.hint}`.trimEnd())
    }

    /** A share that hangs can't be interrupted, so Stop doesn't wait for it. */
    function take(signal: AbortSignal): Promise<Frame> {
      return new Promise((resolve, reject) => {
        signal.throwIfAborted()
        signal.addEventListener('abort', () => reject(signal.reason))

        const { onLost } = link.current()
        waitForPicture(signal).then(resolve, async (error: unknown) => {
          await checkFolder(folder).catch((lost: unknown) => onLost(messageOf(lost)))
          reject(error)
        })
      })
    }

    const description = 'A camera whose own software saves its pictures in a folder.'
    return bareCamera(
      { description, timeoutMs, take, reconnect: link.reconnect, close: link.close },
      context,
    )
  },
})

async function checkFolder(folder: string): Promise<void> {
  const opened = await opendir(folder).catch(({ code }: NodeJS.ErrnoException) => {
    const why = code === 'ENOENT' ? 'there is no such folder' : `it can't be read (${code})`
    throw new Error(`${folder}: ${why}.`)
  })
  await opened.close()
}

function expressionOf(pattern: string): RegExp {
  const literal = pattern.replace(/[$()+.[\]^{|}]/g, '\\$&')
  return new RegExp(`^${literal.replaceAll('?', '.').replaceAll('*', '.*')}$`, 'i')
}
