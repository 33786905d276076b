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

  const isLog = (header.readUInt32BE(0) & ~1) === MAGIC
  if (!isLog || !agree(addUp([0, 0], header.subarray(0, 24), header), storedAt(header, 24))) {
    return 0
  }

  let damage: number | undefined
  let commitsAfter = 0

  for (const { at, isWhole, endsCommit } of framesOf(file, header)) {
    if (!isWhole) damage ??= at
    else if (endsCommit && damage !== undefined) commitsAfter++

    // Each commit is synced before the next begins, so only the very last can have been torn.
    if (commitsAfter > 1) return damage
  }
  return undefined
}

/** A frame's checksum goes on from that of the one before. Other salts mark an earlier log's. */
function* framesOf(file: number, header: Buffer) {
  const frame = Buffer.alloc(FRAME_HEADER_BYTES + header.readUInt32BE(8))
  const [start, page] = [frame.subarray(0, 8), frame.subarray(FRAME_HEADER_BYTES)]
  let before = storedAt(header, 24)

  for (let at = HEADER_BYTES; ; at += frame.length) {
    if (readSync(file, frame, 0, frame.length, at) < frame.length) return

    const stored = storedAt(frame, 16)
    const hasSalts = frame.subarray(8, 16).equals(header.subarray(16, 24))
    const isWhole = hasSalts && agree(addUp(addUp(before, start, header), page, header), stored)

    yield { at, isWhole, endsCommit: frame.readUInt32BE(4) > 0 }
    before = stored
  }
}

function addUp([first, second]: Checksum, bytes: Buffer, header: Buffer): Checksum {
  const isLittleEndian = header.readUInt32BE(0) === MAGIC
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)

  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + words.getInt32(at, isLittleEndian) + second) | 0
    second = (second + words.getInt32(at + 4, isLittleEndian) + first) | 0
  }
  return [first, second]
}

function storedAt(bytes: Buffer, at: number): Checksum {
  return [bytes.readInt32BE(at), bytes.readInt32BE(at + 4)]
}

function agree(one: Checksum, other: Checksum): boolean {
  return one[0] === other[0] && one[1] === other[1]
}
