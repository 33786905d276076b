import { Slider } from 'radix-ui'
import { useMemo, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { Contrast } from '../../common/frames/contrast.ts'
import { statisticsOf } from '../../common/frames/statistics.ts'
import { formatNumber } from '../../common/frames/units.ts'
import { clamp } from '../../common/numbers.ts'
import { parseNumber } from '../ui/number-entry.ts'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { cssGradient } from './colour-maps.ts'
import { lockContrast } from './display.ts'
import { histogramOf } from './histogram.ts'
import type { NamedLayer } from './layers.ts'

const ENDS = [
  ['low', 'Lower limit'],
  ['high', 'Upper limit'],
] as const

const SLIDER_STEPS = 200

/** A layer's histogram and limits. Changing a limit locks both. */
export function Limits({ layer }: { layer: NamedLayer }) {
  const { name, lock, isLocked, contrast } = layer
  const pixels = layer.sample ?? layer.pixels
  const [problem, setProblem] = useState<string>()

  function change(limits: Contrast | undefined) {
    const isValid = !limits || limits.low < limits.high
    setProblem(isValid ? undefined : 'The lower limit must be below the upper.')
    if (isValid) lockContrast(lock, limits)
  }

  function enter(end: keyof Contrast, label: string, text: string) {
    try {
      change({ ...contrast, [end]: parseNumber(text, label) })
    } catch (error) {
      setProblem(messageOf(error))
    }
  }

  function spanAll() {
    const { min, max } = statisticsOf([pixels])
    if (min !== null && max !== null && min < max) change({ low: min, high: max })
  }

  return (
    <fieldset className="limits stack" aria-label={`Limits of ${name}`}>
      <div className="row">
        <h3 className="grow truncate">{name}</h3>
        <Segmented
          label="Limits"
          options={['auto', 'locked']}
          value={isLocked ? 'locked' : 'auto'}
          onChange={(mode) => change(mode === 'locked' ? contrast : undefined)}
        />
      </div>
      <HistogramSlider layer={{ ...layer, pixels }} onChange={change} />

      <div className="row">
        {ENDS.map(([end, label]) => (
          <LimitField
            key={end}
            label={label}
            value={contrast[end]}
            onEnter={(text) => enter(end, label, text)}
          />
        ))}
        <button type="button" className="button" onClick={spanAll}>
          Full range
        </button>
      </div>
      <Problem text={problem} />
    </fieldset>
  )
}

type SliderProps = { layer: NamedLayer; onChange(limits: Contrast): void }

function HistogramSlider({ layer: { pixels, contrast, colours }, onChange }: SliderProps) {
  const { low, high, counts, isWhole } = useMemo(() => histogramOf(pixels), [pixels])
  const step = isWhole ? Math.ceil((high - low) / SLIDER_STEPS) : (high - low) / SLIDER_STEPS
  const last = Math.round((high - low) / step)
  const notches = ENDS.map(([end]) => clamp(Math.round((contrast[end] - low) / step), 0, last))

  // A limit that wasn't moved keeps its value, even between notches or off the scale.
  function slide([lower = 0, upper = 0]: number[]) {
    onChange({
      low: lower === notches[0] ? contrast.low : low + lower * step,
      high: upper === notches[1] ? contrast.high : low + upper * step,
    })
  }

  // Square roots keep rare values in sight beside a tall background.
  const tallest = Math.max(...counts, 1)
  const bars = counts.map((count, bin) => `V${1 - Math.sqrt(count / tallest)}H${bin + 1}`)

  return (
    <Slider.Root
      className="histogram"
      max={last}
      value={notches}
      minStepsBetweenThumbs={1}
      onValueChange={slide}
    >
      <svg viewBox={`0 0 ${counts.length} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path d={`M0 1${bars.join('')}V1Z`} />
      </svg>
      <Slider.Track className="track">
        <Slider.Range className="range" style={{ background: cssGradient(colours, 'right') }} />
      </Slider.Track>
      {ENDS.map(([end, label]) => (
        <Slider.Thumb
          key={end}
          className="thumb"
          aria-label={label}
          aria-valuetext={formatNumber(contrast[end])}
        />
      ))}
    </Slider.Root>
  )
}

type FieldProps = { label: string; value: number; onEnter(text: string): void }

/** What is being typed stays, though new frames change the automatic limit. */
function LimitField({ label, value, onEnter }: FieldProps) {
  const [draft, setDraft] = useState<string>()

  function commit() {
    if (draft !== undefined) onEnter(draft)
    setDraft(undefined)
  }

  return (
    <input
      className="field"
      aria-label={label}
      value={draft ?? formatNumber(value)}
      onChange={({ target }) => setDraft(target.value)}
      onKeyDown={({ key }) => key === 'Enter' && commit()}
      onBlur={commit}
    />
  )
}
