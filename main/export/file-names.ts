/** Where things are in an export. Paths have forward slashes, which every system takes. */
export const REPORT_FILE = 'report.html'
export const RECORD_FILE = 'record.jsonl'
export const TRACE_FILE = 'trace.jsonl'
export const NEXUS_FILE = 'run.nxs'
export const FRAME_LIST_FILE = 'frames.csv'
export const FLOW_FOLDER = 'flow'

const LONGEST_NAME = 48

export function frameFile(id: number): string {
  return `frames/frame-${String(id).padStart(6, '0')}.ome.tif`
}

export function seriesFile({ key }: { readonly key: string }): string {
  return `measurements/${key}.csv`
}

export function spectraFile(key: string, part?: number): string {
  return `spectra/${key}${part ? `-part-${part}` : ''}.csv`
}

/**
 * Makes names from anybody's text. Each is valid in NeXus and as a file's name, and differs from
 * the others and from `reserved` even where letter case doesn't count.
 */
export function nameMaker(reserved: readonly string[] = []): (text: string) => string {
  const taken = new Set(reserved)

  return (text) => {
    const words = text.slice(0, LONGEST_NAME).match(/[a-z0-9]+/gi) ?? ['unnamed']
    const wanted = words.join('_').replace(/^\d/, '_$&')

    let name = wanted
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${wanted}_${copy}`
    taken.add(name.toLowerCase())
    return name
  }
}
