import { statSync } from 'node:fs'
import { statfs } from 'node:fs/promises'
import { dirname } from 'node:path'

/** On a database's disk. Infinity if it isn't known: some network drives give none, or zeros. */
export async function freeBytesFor(database: string): Promise<number> {
  const disk = await statfs(dirname(database)).catch(() => undefined)
  return disk?.blocks ? disk.bavail * disk.bsize : Infinity
}

/** 0 for one that isn't there. */
export function sizeOfFile(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0
}
