/**
 * SQLite reads a write-ahead log up to the first frame that fails its checksum, and silently drops
 * the rest. That is right for a commit that a power cut tore. After any other damage it would forget
 * actions that were sent, and a resumed run would send them again.
 *
 * The layout is that of https://www.sqlite.org/fileformat2.html#the_write_ahead_log.
 */
import { closeSync, openSync, readSync } from 'node:fs'

const HEADER_BYTES = 32
const FRAME_HEADER_BYTES = 24

/** Its lowest bit is set in a log whose checksums read words as big-endian. */
const MAGIC = 0x377f0682

type Checksum = readonly [number, number]

/** Whether the log holds whole commits that SQLite would drop. */
export function isLogDamaged(log: string): boolean {
  // A log that another process is writing can look damaged, but not twice in the same place.
  const first = damageIn(log)
  return first !== undefined && first === damageIn(log)
}

/** The offset at which the damage begins. */
function damageIn(log: string): number | undefined {
  let file: number
  try {
    file = openSync(log, 'r')
  } catch {
    return undefined // It has just been folded in, or else SQLite will say why it can't be read.
  }

  try {
    return findDamage(file)
  } finally {
    closeSync(file)
  }
}

function findDamage(file: number): number | undefined {
  const header = Buffer.alloc(HEADER_BYTES + 1)
  const hasFrames = readSync(file, header, 0, header.length, 0) > HEADER_BYTES
  if (!hasFrames) return undefined

  const isLittleEndian = header.readUInt32BE(0) === MAGIC
  let sum = addUp([0, 0], header.subarray(0, 24), isLittleEndian)
  if ((header.readUInt32BE(0) & ~1) !== MAGIC || !isStoredAt(header, 24, sum)) return 0

  const salts = header.subarray(16, 24)
  const frame = Buffer.alloc(FRAME_HEADER_BYTES + header.readUInt32BE(8))
  const readAt = (at: number) => readSync(file, frame, 0, frame.length, at) === frame.length
  const isOfThisLog = () => frame.subarray(8, 16).equals(salts)

  let end = HEADER_BYTES
  for (; readAt(end) && isOfThisLog(); end += frame.length) {
    sum = addUp(sum, frame.subarray(0, 8), isLittleEndian)
    sum = addUp(sum, frame.subarray(FRAME_HEADER_BYTES), isLittleEndian)
    if (!isStoredAt(frame, 16, sum)) break
  }

  // Each commit is synced before the next begins, so only the very last can have been torn.
  let commits = 0
  for (let at = end; commits < 2 && readAt(at); at += frame.length) {
    const endsCommit = frame.readUInt32BE(4) > 0
    if (endsCommit && isOfThisLog()) commits++
  }
  return commits < 2 ? undefined : end
}

function addUp([first, second]: Checksum, bytes: Buffer, isLittleEndian: boolean): Checksum {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)

  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + words.getInt32(at, isLittleEndian) + second) | 0
    second = (second + words.getInt32(at + 4, isLittleEndian) + first) | 0
  }
  return [first, second]
}

function isStoredAt(bytes: Buffer, at: number, [first, second]: Checksum): boolean {
  return bytes.readInt32BE(at) === first && bytes.readInt32BE(at + 4) === second
}
