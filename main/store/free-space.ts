import { statfs } from 'node:fs/promises'
import { dirname } from 'node:path'

/** On a database's disk. Infinity if it isn't known: some network drives give none, or zeros. */
export async function freeBytesFor(database: string): Promise<number> {
  const disk = await statfs(dirname(database)).catch(() => undefined)
  return disk?.blocks ? disk.bavail * disk.bsize : Infinity
}

export function formatBytes(bytes: number, digits = 2): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB']
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1)
  return `${Number((bytes / 1000 ** power).toPrecision(digits))} ${units[power]}`
}
