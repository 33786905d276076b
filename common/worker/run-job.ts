import { Tinypool } from 'tinypool'
import { InputError } from '../errors.ts'

export type Job = { readonly moduleUrl: string; readonly name: string; readonly args: unknown[] }

/** An error loses its class between threads, so bad input comes back as a value. */
export type JobResult<Value> = { readonly value: Value } | { readonly inputError: string }

/** Node's pooled buffers are smaller than this, and can't be moved. */
const SMALLEST_MOVED_BYTES = 256 * 1024

/** The worker's entry point. */
export default async function runJob({ moduleUrl, name, args }: Job): Promise<unknown> {
  const exports: Record<string, (...args: unknown[]) => unknown> = await import(moduleUrl)
  const work = exports[name]
  if (!work) throw new Error(`${moduleUrl} does not export ${name}.`)

  try {
    const value = await work(...args)
    return Tinypool.move({
      [Tinypool.transferableSymbol]: [...new Set(movableBuffers(value))],
      [Tinypool.valueSymbol]: { value },
    } as never)
  } catch (error) {
    if (error instanceof InputError) return { inputError: error.message }
    throw error
  }
}

function movableBuffers(value: unknown): ArrayBuffer[] {
  if (typeof value !== 'object' || value === null) return []
  if (!ArrayBuffer.isView(value)) return Object.values(value).flatMap(movableBuffers)

  // Node's Buffers may wrap memory that a native library owns.
  const isMovable = !Buffer.isBuffer(value) && value.byteLength >= SMALLEST_MOVED_BYTES
  return isMovable && value.buffer instanceof ArrayBuffer ? [value.buffer] : []
}
