import { existsSync } from 'node:fs'

/** Where things are in an export. Paths have forward slashes, which every system takes. */
export const REPORT_FILE = 'report.html'
export const RECORD_FILE = 'record.jsonl'
export const TRACE_FILE = 'trace.jsonl'
export const NEXUS_FILE = 'run.nxs'
export const FRAME_LIST_FILE = 'frames.csv'
export const PLANE_LIST_FILE = 'planes.csv'
export const FLOW_FOLDER = 'flow'
export const STACK_FOLDER = 'stacks'
export const WORKSPACE_FOLDER = 'workspace'

const LONGEST_NAME = 48

/** In UTF-8. Most systems take 255, and some programs on Windows no longer path than that. */
const LONGEST_STEM_BYTES = 100

const FORBIDDEN = /[<>:"/\\|?*\p{Cc}\p{Cs}\p{Bidi_Control}]|^[. ]|[. ]$/gu

/** Windows takes these for devices, whatever follows the dot. */
const DEVICE = /^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$)(?= *(\.|$))/i

export function frameFile(id: number): string {
  return `frames/frame-${String(id).padStart(6, '0')}.ome.tif`
}

export function seriesFile({ key }: { readonly key: string }): string {
  return `measurements/${key}.csv`
}

export function spectraFile(key: string, part?: number): string {
  return `spectra/${key}${part ? `-part-${part}` : ''}.csv`
}

/** `wanted`, or that with a number, where nothing is yet. */
export function unusedPath(wanted: string): string {
  let path = wanted
  for (let copy = 2; existsSync(path); copy++) path = `${wanted}-${copy}`
  return path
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

/**
 * For each of people's names, one that a file may have on any system, and that is as near to it as
 * can be. No two are the same to a disk that ignores letter case or how an accent is encoded.
 */
export function stemsFor(names: readonly string[]): string[] {
  const stems = names.map(portable)
  const keyOf = (stem: string) => stem.toUpperCase().toLowerCase().normalize('NFC')

  // A name that needs no change has the first right to it.
  const owners = new Map<string, number>()
  for (const [index, stem] of stems.entries()) {
    if (stem === names[index] && !owners.has(keyOf(stem))) owners.set(keyOf(stem), index)
  }

  const copies = new Map<string, number>()
  return stems.map((wanted, index) => {
    let stem = wanted
    while ((owners.get(keyOf(stem)) ?? index) !== index) {
      copies.set(wanted, (copies.get(wanted) ?? 1) + 1)
      stem = `${wanted}_${copies.get(wanted)}`
    }
    owners.set(keyOf(stem), index)
    return stem
  })
}

function portable(name: string): string {
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(LONGEST_STEM_BYTES))
  return name.slice(0, read).replace(FORBIDDEN, '_').replace(DEVICE, '$&_') || 'unnamed'
}
