import type { Reading, Value } from './contract.ts'

/** A value that was read just now, and can be trusted. */
export function goodReading(value: Value): Reading {
  return { value, at: Date.now(), quality: 'good' }
}
