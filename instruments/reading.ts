import type { Reading, Value } from './contract.ts'

/** A value that was read just now, and can be trusted. */
export function goodReading(value: Value): Reading {
  return { value, at: Date.now(), quality: 'good' }
}

/** SCPI answers ±9.9E37 for infinity and 9.91E37 for no number. As a float32, each is a little off. */
const OVERLOAD = 9.89e37

export function isOverload(value: unknown): boolean {
  return typeof value === 'number' && Math.abs(value) >= OVERLOAD
}

/** The reading, with its quality put right if its value is a code for an overload. */
export function markedIfOverload(reading: Reading): Reading {
  const isMarked = reading.quality === 'good' && isOverload(reading.value)
  return isMarked ? { ...reading, quality: 'overload' } : reading
}

/** A reading, and whether its driver only remembers it from before it was asked. */
export async function readNoticingAge(read: () => Promise<Reading>) {
  const askedAt = Date.now()
  const reading = await read()
  return { reading, isRemembered: reading.quality === 'good' && reading.at < askedAt }
}
