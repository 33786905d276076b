import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import { rangeOf } from '../../../common/numbers.ts'
import { axisOf, MAX_CHANNELS } from '../../../common/spectrum.ts'
import type { StoredSpectrum } from '../../store/spectra.ts'
import { defineTool, MINUTE_MS } from '../tool.ts'

const Input = z.strictObject({
  spectrum: z.int().positive().describe("Its id, from a count's spectrumIds"),
  from: z.number().optional().describe('On its axis'),
  to: z.number().optional(),
  bins: z.int().min(1).max(MAX_CHANNELS).default(64).describe('Neighbours are added up to fit'),
})

type Channel = { readonly at: number; readonly value: number }

export const inspectSpectrumTool = defineTool({
  name: 'spectrum.inspect',
  description: "Gives a spectrum's values with their axis, its sum and its peak, or a part's.",
  effect: 'read',
  instruments: [],
  input: Input,

  plan: async (input) => ({
    sent: input,
    summary: `Inspect spectrum ${input.spectrum}`,
    moves: [],
    timeoutMs: MINUTE_MS,
    run: async (context) => inspect(context.loadSpectrum(input.spectrum), input),
  }),
})

function inspect(spectrum: StoredSpectrum, input: z.infer<typeof Input>) {
  const { name, unit } = axisOf(spectrum)
  const channels = channelsWithin(spectrum, input)
  const channelsPerBin = Math.ceil(channels.length / input.bins)
  const groups = Map.groupBy(channels, (_, index) => Math.floor(index / channelsPerBin))
  const bins = [...groups.values()]
  const finite = channels.filter(({ value }) => Number.isFinite(value))

  return {
    source: spectrum.source,
    unit: spectrum.unit,
    sum: totalOf(channels),
    peak: finite.length > 0 ? finite.reduce((a, b) => (b.value > a.value ? b : a)) : null,
    channels: channels.length,
    channelsPerBin,
    axis: { name, unit, values: bins.map(middleOf) },
    values: bins.map(totalOf),
  }
}

function channelsWithin(spectrum: StoredSpectrum, { from, to }: z.infer<typeof Input>): Channel[] {
  const axis = axisOf(spectrum)
  const [low, high] = rangeOf([from ?? -Infinity, to ?? Infinity])
  const all = Array.from(axis.values, (at, index) => ({
    at,
    value: Number(spectrum.values[index]),
  }))

  const channels = all.filter(({ at }) => at >= low && at <= high)
  if (channels.length > 0) return channels

  const [first, last] = rangeOf(all.map(({ at }) => at))
  const span = `${formatNumber(first)} to ${formatValue(last, axis.unit)}`
  throw new InputError(`Spectrum ${spectrum.id} has no channel there. Its axis runs from ${span}.`)
}

/** Null if a value is not a finite number. */
function totalOf(channels: readonly Channel[]): number | null {
  const total = channels.reduce((sum, { value }) => sum + value, 0)
  return Number.isFinite(total) ? total : null
}

function middleOf(channels: readonly Channel[]): number {
  return channels.reduce((sum, { at }) => sum + at, 0) / channels.length
}
