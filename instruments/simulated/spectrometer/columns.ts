/** Which of a scan's columns is which: by the lab file, or else by their labels. */
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import type { Scan } from './scans.ts'

/** YAML reads a column's or a scan's number as a number. */
export const LabelOrNumber = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string().min(1),
)

/** Each is a label, or a number from 1. */
export const Columns = z
  .strictObject({
    energy: LabelOrNumber.describe("The energy, or the monochromator's angle"),
    mu: LabelOrNumber.describe('Absorption, to be played as it is'),
    i0: LabelOrNumber.describe('The incident intensity'),
    it: LabelOrNumber.describe('The transmitted intensity'),
    if: LabelOrNumber.describe('Fluorescence. All that a label with * fits are added up'),
  })
  .partial()

export type Columns = z.infer<typeof Columns>

const MOST_LISTED = 24

/** The indices of the columns that the lab file names under `key`. Only `if` may be several. */
export function namedColumns({ labels }: Scan, columns: Columns, key: keyof Columns): number[] {
  const wanted = columns[key]?.trim()
  if (wanted === undefined) return []

  const literal = wanted.replace(/[$()+.?[\\\]^{|}]/g, '\\$&')
  const pattern = new RegExp(`^${literal.replaceAll('*', '.*')}$`, 'i')
  const found = /^\d+$/.test(wanted)
    ? indicesOf(labels, (_, index) => index + 1 === Number(wanted))
    : indicesOf(labels, (label) => pattern.test(label) || pattern.test(nameOf(label)))

  if (found.length === 1 || (found.length > 1 && key === 'if')) return found
  const problem = found.length === 0 ? 'is no column' : `fits ${found.length} columns`
  throw new InputError(`columns.${key}: "${wanted}" ${problem}. ${listOf(labels)}`)
}

export function indicesOf(
  labels: readonly string[],
  fits: (label: string, index: number) => boolean,
): number[] {
  return labels.flatMap((label, index) => (fits(label, index) ? [index] : []))
}

/** A label less its unit. */
export function nameOf(label: string): string {
  return label.replace(/[([].*/, '').trim()
}

/** In lower case, with mu spelt out. */
export function wordsOf(label: string): string[] {
  return (
    label
      .toLowerCase()
      .replaceAll('μ', 'mu')
      .match(/[\p{L}\d]+/gu) ?? []
  )
}

/** For a message, so that the reader can name them. */
export function listOf(labels: readonly string[]): string {
  if (!labels.some(Boolean)) return `It has ${labels.length} columns, numbered from 1.`

  const listed = labels.slice(0, MOST_LISTED).map((label, index) => `${index + 1} ${label}`.trim())
  const more = labels.length > MOST_LISTED ? `, and so on to ${labels.length}` : ''
  return `Its columns are ${listed.join(', ')}${more}.`
}

export function titleOf({ labels }: Scan, index: number): string {
  return nameOf(labels[index] ?? '') || `column ${index + 1}`
}
