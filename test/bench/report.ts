import { styleText } from 'node:util'

export type Row = {
  readonly name: string
  readonly figure: string
  readonly peer?: string
  readonly target: string
  readonly met: boolean
}

export function printRow({ name, figure, peer = '', target, met }: Row) {
  const verdict = met ? styleText('green', 'met    ') : styleText('red', 'NOT MET')
  console.log(
    `  ${verdict}  ${name.padEnd(40)} ${figure.padEnd(10)} ${peer.padEnd(26)} target: ${target}`,
  )
}

/** A row that can't be measured is not met. */
export function noPython(name): Row {
  return { name, figure: 'not run', target: 'needs Python and its peers', met: false }
}

export function median(values) {
  if (values.length === 0) throw new Error('Nothing was measured.')

  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

export const ms = (value) => `${value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0)} ms`

export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 2 : 0)} MB`
