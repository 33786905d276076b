/** Takes a look, and judges it along with the earlier ones. */
import { isDeepStrictEqual } from 'node:util'
import { appearanceOf } from '../../analysis/focus/backdrop.ts'
import { NO_SHIFT } from '../../analysis/focus/image-shift.ts'
import { type History, settleLag } from '../../analysis/focus/lag.ts'
import type { FrameRecord } from '../../store/records.ts'
import { freshFrame, MOST_LAG, measureLag } from '../camera-lag.ts'
import { approach } from './approach.ts'
import { acquisitionOf } from './autofocus-grant.ts'
import { byContrast } from './by-contrast.ts'
import { byLineWidth } from './by-line-width.ts'
import { bySharpness } from './by-sharpness.ts'
import { darkOf, learnCamera } from './camera.ts'
import type { FocusRun, FocusState, Taken } from './focus-state.ts'
import { centreAt, learnImageShift } from './follow-image.ts'

export const METHODS = {
  sharpness: bySharpness,
  'min-contrast': byContrast,
  'line-width': byLineWidth,
}

export const LAGS = Array.from({ length: MOST_LAG }, (_, index) => index + 1)

export function historyOf({ method, looks }: FocusState): History {
  const { probes, humps } = METHODS[method].history(looks)
  const dark = darkOf(looks)
  return { probes: probes.map((probe, index) => ({ ...probe, isDark: dark[index] })), humps }
}

export async function lookAt(run: FocusRun, state: FocusState, at: number): Promise<FocusState> {
  const { lag = 0 } = state
  const readback = await approach(run, at, state.looks.at(-1)?.at)
  const frame = await freshFrame(lag, () => acquire(run, state, at))

  const newest = await takenOf(run, at, frame)
  const judged = await withLooks(run, state, [newest])
  await record(run, judged, newest, readback)
  return { ...judged, acquisitions: state.acquisitions + 1 + lag }
}

/** Measures the camera's lag, and credits each frame so far to the place where it was exposed. */
export async function holdAt(run: FocusRun, state: FocusState, at: number): Promise<FocusState> {
  await approach(run, at, state.looks.at(-1)?.at)
  const held: Taken[] = []
  async function acquireAndKeep() {
    const frame = await acquire(run, state, at)
    held.push(await takenOf(run, at, frame))
    return frame
  }
  const measured = await measureLag(run, acquireAndKeep, run.input.channel)

  const all = await withLooks(run, state, held)
  const history = historyOf(all)

  // A beam that comes or goes changes the view too.
  const lostBeam = history.probes.slice(-held.length).some(({ isDark }) => isDark)
  const lag = settleLag(history, LAGS, lostBeam ? 0 : measured.lag)
  const credited = all.looks.slice(lag, lag + state.looks.length + 1).map((look, index) => {
    const asked = all.looks[index] ?? look
    return { ...look, at: asked.at, askedAs: asked.frame }
  })

  const acquisitions = state.acquisitions + held.length

  // Misplaced scores may have made the sample seem transparent.
  const method = lag > 0 ? (run.input.method ?? 'sharpness') : state.method
  const afresh = { ...state, method, lag, acquisitions, looks: [], imageShift: NO_SHIFT }
  const judged = await withLooks(run, afresh, credited)
  for (const look of credited.slice(lag > 0 ? 0 : -1)) await record(run, judged, look, look.at)
  return judged
}

async function acquire(run: FocusRun, state: FocusState, at: number): Promise<FrameRecord> {
  const { tool, view } = acquisitionOf(run.input, run.lab.imager(run.input.imager))
  const { frames } = await run.call(tool, { ...view, ...centreAt(run, state, at) })
  return run.frame(Number(frames[0]))
}

async function takenOf(run: FocusRun, at: number, { id: frame }: FrameRecord): Promise<Taken> {
  const { channel } = run.input
  const appearance = await run.analyse(async (load) => appearanceOf(await load(frame, channel)))
  return { at, frame, appearance }
}

/** If the new frames show more of the camera, the earlier ones are judged again too. */
async function withLooks(run: FocusRun, state: FocusState, added: readonly Taken[]) {
  const method = METHODS[state.method]
  const all = [...state.looks, ...added]
  const camera = await learnCamera(run, all, state.camera)

  const stands = isDeepStrictEqual(camera, state.camera)
  const looks = await method.judge(run, camera, stands ? state.looks : [], stands ? added : all)
  return { ...state, camera, looks, imageShift: learnImageShift(run, looks, state.imageShift) }
}

async function record(run: FocusRun, state: FocusState, look: Taken, value: number) {
  const { id: name, unit } = run.lab.parameter(run.input.parameter)
  const plotted = await METHODS[state.method].plot(run, state, look.frame)

  // Contrast and sharpness don't share a scale, and earlier points of a late camera were misplaced.
  const curve = state.method === (run.input.method ?? 'sharpness') ? 'autofocus' : 'contrast'
  const series = state.lag ? `${curve}, allowing for lag` : curve
  run.record({ series, position: [{ name, unit, value }], values: [plotted], frame: look.frame })
}
