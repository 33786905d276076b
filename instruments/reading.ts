import type { Frame } from '../common/frames/frame.ts'
import type { Reading, Value } from './contract.ts'

/** A value that was read just now, and can be trusted. */
export function goodReading(value: Value): Reading {
  return { value, at: Date.now(), quality: 'good' }
}

/** SCPI answers ±9.9E37 for infinity and 9.91E37 for no number. As a float32, each is a little off. */
const OVERLOAD = 9.89e37

/** What meters that don't follow SCPI answer in its place. */
const OVERLOAD_WORD = /^\s*[-+]?(inf(inity)?|nan|ol|ovld|over(load|flow|range)?)\s*$/i

/** SCPI's code, if the text is a word for an overload. */
export function overloadIn(text: string): number | undefined {
  return OVERLOAD_WORD.test(text) ? 9.9e37 : undefined
}

export function isOverload(value: unknown): boolean {
  return typeof value === 'number' && Math.abs(value) >= OVERLOAD
}

/** The reading, with its quality put right if its value is a code for an overload. */
export function markedIfOverload(reading: Reading): Reading {
  const isMarked = reading.quality === 'good' && isOverload(reading.value)
  return isMarked ? { ...reading, quality: 'overload' } : reading
}

/** The frame, with each pixel that is a code for an overload made a missing one. */
export function withoutOverloads(frame: Frame): Frame {
  if (!frame.dtype.startsWith('float')) return frame

  const channels = frame.channels.map(({ name, pixels }) => {
    if (!pixels.some(isOverload)) return { name, pixels }
    return { name, pixels: pixels.map((value) => (isOverload(value) ? Number.NaN : value)) }
  })
  return { ...frame, channels }
}

/** A reading, and whether its driver only remembers it from before it was asked. */
export async function readNoticingAge(read: () => Promise<Reading>) {
  const askedAt = Date.now()
  const reading = await read()
  return { reading, isRemembered: reading.quality === 'good' && reading.at < askedAt }
}
