/** Finds a file's scans, and the labels of their columns, wherever its beamline puts them. */
import {
  cellsOf,
  type Line,
  linesOf,
  type Row,
  rowsOf,
  startOfData,
} from '../../../common/text/number-table.ts'

export type Scan = {
  /** Its number, in a SPEC file. A number's second use is `3.2`. */
  readonly id: string | undefined
  /** The lines of text above its first row of numbers. */
  readonly header: readonly string[]
  /** One for each column, and empty where there is none. */
  readonly labels: readonly string[]
  readonly rows: readonly Row[]
}

export type Section = { readonly id?: string; readonly lines: readonly Line[] }

/** How one program writes its header. */
type Layout = {
  readonly firstLine: RegExp
  /** The last line of a header's part that may have rows of numbers. */
  readonly preambleEnd?: RegExp
  labels?(header: readonly string[]): string[]
}

/** The Photon Factory numbers its detectors' modes. Its columns begin with two angles and a time. */
const PHOTON_FACTORY_MODES: Readonly<Record<string, string>> = {
  1: 'I0',
  2: 'It',
  3: 'If',
  4: 'Iey',
}

/** LabVIEW, at the APS, cuts or pads each label to this width. */
const LABEL_WIDTH = 21

const LAYOUTS: readonly Layout[] = [
  { firstLine: /^\W*(XDAC|MRCAT_XAFS) /, preambleEnd: /^-{20}/ },
  {
    firstLine: /^\W*SSRL.*Data Collector/,
    preambleEnd: /^Data:/,
    labels: (header) => header.slice(header.findLastIndex((line) => /^Data:/.test(line)) + 1),
  },
  {
    firstLine: /^\s*9809\s/,
    preambleEnd: /^\s*Offset\s/,
    labels(header) {
      const modes = cellsOf(header.findLast((line) => /^\s*Mode\s/.test(line)) ?? '').slice(3)
      const detectors = modes.map((mode) => PHOTON_FACTORY_MODES[mode] ?? `Mode ${mode}`)
      return ['Requested angle', 'Achieved angle', 'Time', ...detectors]
    },
  },
  {
    firstLine: /^\W*Epics Scan/i,
    labels: (header) => header.flatMap((line) => /^\W*[PD]\d+ *= *\{(.*)\}/.exec(line)?.[1] ?? []),
  },
  {
    firstLine: /^\W*CLS Data Acquisition/,
    labels: (header) =>
      cellsOf(header.findLast((line) => line.startsWith('#(1)'))?.slice(4) ?? '').map((label) =>
        label.replace(/^\$\((.*)\)$/, '$1'),
      ),
  },
]

/** A SPEC file has a section for each `#S` line, and any other file is one. Empty ones are left out. */
export function sectionsOf(text: string): Section[] {
  const lines = withoutSpectra(linesOf(text))
  const starts = lines.flatMap(({ text }, at) => {
    const [, number] = /^#S\s+(?:Scan\s+)?(\d+)/.exec(text) ?? []
    return number ? [{ number, at }] : []
  })

  const uses = new Map<string, number>()
  const scans = starts.map(({ number, at }, index) => {
    const use = (uses.get(number) ?? 0) + 1
    uses.set(number, use)
    return {
      id: use > 1 ? `${number}.${use}` : number,
      lines: lines.slice(at, starts[index + 1]?.at),
    }
  })
  return (scans.length > 0 ? scans : [{ lines }]).filter((each) => startOfData(each.lines) >= 0)
}

/** SPEC puts a whole spectrum between two rows, after `@A`, on lines that a backslash continues. */
function withoutSpectra(lines: readonly Line[]): Line[] {
  let goesOn = false
  return lines.filter(({ text }) => {
    const isSpectrum = goesOn || text.startsWith('@A')
    goesOn = isSpectrum && text.trimEnd().endsWith('\\')
    return !isSpectrum
  })
}

export function scanOf({ id, lines }: Section): Scan {
  const firstLine = lines.find(({ text }) => text.trim())?.text ?? ''
  const layout = LAYOUTS.find((each) => each.firstLine.test(firstLine))
  const preamble = lines.findIndex(({ text }) => layout?.preambleEnd?.test(text)) + 1
  const start = preamble + Math.max(startOfData(lines.slice(preamble)), 0)

  const header = lines
    .slice(0, start)
    .map(({ text }) => text)
    .filter((line) => /\p{L}/u.test(line))
  const rows = rowsOf(lines.slice(start))
  const count = rows[0]?.cells.length ?? 0

  const own = layout?.labels?.(header)
  const labels = own?.length === count ? own : labelsAbove(header, count)
  const labelOf = (index: number) => xdiLabel(header, index) ?? tidy(labels[index] ?? '')
  return { id, header, rows, labels: Array.from({ length: count }, (_, index) => labelOf(index)) }
}

/** Less the star of a positioner, and a column's number such as the 4 of `4_i0`. */
function tidy(label: string): string {
  return label.trim().replace(/^\d+_| *\*$/g, '')
}

/** Of a field that is given twice, the last counts. */
function xdiField(header: readonly string[], name: string): string | undefined {
  const fields = header.map((line) => /^\s*#+\s*([\w.-]+)\s*:(.*)/.exec(line))
  return fields.findLast((field) => field?.[1]?.toLowerCase() === name)?.[2]
}

/** A name and then a unit. Some beamlines add the column's source, after two bars. */
function xdiLabel(header: readonly string[], index: number): string | undefined {
  return xdiField(header, `column.${index + 1}`)
    ?.replace(/\|\|.*/, '')
    .trim()
    .replace(/^(\S+)\s+([^([]+)$/, '$1 ($2)')
}

/** On SPEC's `#L` line, or else on the header's last, unless that has only their units. */
function labelsAbove(header: readonly string[], count: number): string[] {
  const spec = header.findLast((line) => /^#L\s/.test(line))
  const [above = '', last = ''] = ['', '', ...header].slice(-2)
  if (spec) return labelsIn(spec, count)

  const isFixed = /^#\s*Column Headings:/i.test(above) || / \* /.test(last)
  const fixed = last
    .replace(/^#/, '')
    .trimEnd()
    .match(new RegExp(`.{1,${LABEL_WIDTH}}`, 'g'))
  if (isFixed && fixed?.length === count) return fixed

  const [names, labels] = [labelsIn(above, count), labelsIn(last, count)]
  const areUnits = labels.some((label) => /^\W*(k?ev|deg\w*)\W*$/i.test(label))
  return areUnits && names.length > 0 ? names.map((name, i) => `${name} (${labels[i]})`) : labels
}

/** A label may hold a space where more than a space parts them, or before its unit. */
function labelsIn(line: string, count: number): string[] {
  const text = line.replace(/^[\s#]*#([LC]\s)?|(col\w*|labels):\s/gi, '').trim()
  const isSetting = /[:=]\s/.test(text)
  if (isSetting) return []

  const withUnits = cellsOf(text.replace(/\s+(?=[([/])/g, '').replace(/\s+(k?ev)\b/gi, '($1)'))
  const isSpaced = !/[,;|"]/.test(text.replace(/\(.*?\)/g, ''))

  // Between commas, a label keeps its place though the last columns are empty.
  const ways = isSpaced
    ? [text.split(/\s*\t\s*|\s{2,}/), cellsOf(text), withUnits]
    : [cellsOf(text), withUnits, cellsOf(text).slice(0, /[,;]\S/.test(text) ? count : 0)]
  return ways.find((labels) => labels.length === count) ?? []
}
