/** In decimal units, as disks are sold: "3.1 GB". */
export function formatBytes(bytes: number, digits = 2): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB']
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1)
  return `${Number((bytes / 1000 ** power).toPrecision(digits))} ${units[power]}`
}
