import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { afterAll } from 'vitest'
import { bridgePython } from '../../support/peers.ts'

export const digest = (pixels) => createHash('sha256').update(pixels).digest('hex')

/**
 * Returns a function that validates an export's stacks, and reads them with tifffile or zarr and with
 * bioio. A file's tests share one Python, which takes seconds to start.
 */
export function stackReader() {
  let python = null
  let answers = null
  afterAll(() => void python?.stdin.end())

  return async (context, folder) => {
    const script = join(import.meta.dirname, 'read_stacks.py')
    python ??= spawn(bridgePython(context), [script], { stdio: ['pipe', 'pipe', 'ignore'] })
    answers ??= createInterface({ input: python.stdout })[Symbol.asyncIterator]()

    python.stdin.write(`${JSON.stringify(folder)}\n`)
    const { value = '{"error": "Python has ended. Are the test packages installed?"}' } =
      await answers.next()
    const { error, ...read } = JSON.parse(value)
    if (error) throw new Error(error)
    return read
  }
}
