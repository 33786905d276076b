import './spectrum-plot.css'
import { useMemo, useState } from 'react'
import { create } from 'zustand'
import { axisOf, unpacked } from '../../common/spectrum.ts'
import type { SpectrumRecord, StoredSpectrum } from '../../main/store/spectra.ts'
import { api } from '../engine/api.ts'
import { useLatest } from '../engine/use-latest.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { axisTitle, moment } from '../ui/wording.ts'
import { LinePlot } from './line-plot.tsx'
import { thinned } from './thin.ts'

const SCALES = ['linear', 'log'] as const

/** All spectra on the page are drawn to one kind of scale. */
const useScale = create<{ scale: (typeof SCALES)[number] }>(() => ({ scale: 'linear' }))

export function useIsLog(): boolean {
  return useScale(({ scale }) => scale === 'log')
}

export function ScaleChoice() {
  const { scale } = useScale()
  const choose = (chosen: typeof scale) => useScale.setState({ scale: chosen })
  return <Segmented label="Spectrum scale" options={SCALES} value={scale} onChange={choose} />
}

/** The last one stays while the next is on its way. */
export function useSpectrum(id: number | undefined) {
  return useLatest(String(id), async () => {
    return id === undefined ? undefined : unpacked<SpectrumRecord>(await api.spectrum({ id }))
  })
}

export function SpectrumPlot({ spectrum }: { spectrum: StoredSpectrum }) {
  const isLog = useIsLog() && spectrum.values.some((value) => value > 0)
  const axis = useMemo(() => axisOf(spectrum), [spectrum])

  const points = useMemo(() => {
    const valueAt = (channel: number) => Number(spectrum.values[channel])
    return thinned(spectrum.length, valueAt).map((channel) => {
      const y = valueAt(channel)
      return { x: Number(axis.values[channel]), y: Number.isFinite(y) ? y : null }
    })
  }, [spectrum, axis])

  return (
    <LinePlot
      points={points}
      count={spectrum.length}
      xTitle={axisTitle(axis.name, axis.unit)}
      yTitle={axisTitle(spectrum.source, spectrum.unit)}
      isCount={!spectrum.axis}
      isLog={isLog}
      canZoom
    />
  )
}

/** For a spectrum that is no point of a run's plot. While it is open, it follows `id`. */
export function SpectrumButton({ id, source }: { id: number; source: string }) {
  const [isOpen, setOpen] = useState(false)

  return (
    <>
      <button
        type="button"
        className="button spectrum-button"
        aria-label={`Spectrum of ${source}`}
        onClick={() => setOpen(!isOpen)}
      >
        Spectrum
      </button>
      {isOpen && (
        <Dialog wide title={`Spectrum of ${source}`} onClose={() => setOpen(false)}>
          <SpectrumSheet id={id} />
        </Dialog>
      )}
    </>
  )
}

function SpectrumSheet({ id }: { id: number }) {
  const { value: spectrum, problem } = useSpectrum(id)

  return (
    <div className="spectrum-sheet">
      <div className="row">
        <span className="muted small figures grow">
          {spectrum && `Spectrum ${spectrum.id}, run ${spectrum.run}, ${moment(spectrum.at)}`}
        </span>
        <ScaleChoice />
      </div>
      <Problem text={problem && `The spectrum could not be loaded. ${problem}`} />
      {spectrum && <SpectrumPlot spectrum={spectrum} />}
    </div>
  )
}
