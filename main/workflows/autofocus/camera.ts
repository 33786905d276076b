/** What the frames show of the camera, and how to load them without it. */
import type { Frame } from '../../../common/frames/frame.ts'
import type { Json } from '../../../common/json.ts'
import { medianOf } from '../../../common/numbers.ts'
import { showsCamera, withoutCamera } from '../../analysis/focus/backdrop.ts'
import type { Camera, FocusRun, Look, Taken } from './focus-state.ts'

export type LoadSample = (frame: number) => Promise<Frame>

/** A frame that is this much darker than most was taken with little or no beam. */
const DIM = 0.7

/** A new backdrop means judging every frame again, so it must have this much less detail. */
const WORTH_CHANGING = 0.03

/** Frames that are nearer than this share of the range have the sample in common too. */
const APART = 0.08

/** As `run.analyse`, for the channel that is judged and without what belongs to the camera. */
export function analyseSample<Result extends Json>(
  run: FocusRun,
  { isMosaic, backdrop }: Camera,
  work: (load: LoadSample) => Promise<Result>,
): Promise<Result> {
  return run.analyse(async (loadChannel) => {
    const load = (frame: number) => loadChannel(frame, run.input.channel)
    if (!isMosaic && backdrop === undefined) return work(load)

    const pattern = backdrop === undefined ? undefined : await load(backdrop)
    return work(async (frame) => withoutCamera(await load(frame), isMosaic, pattern))
  })
}

/** How many of the camera's pixels make a side of one that is judged. */
export function binningOf({ isMosaic }: Camera): number {
  return isMosaic ? 2 : 1
}

export async function learnCamera(
  run: FocusRun,
  looks: readonly Taken[],
  known: Camera,
): Promise<Camera> {
  const { channel, range, method } = run.input
  if (method === 'line-width') return known

  const isMosaic = known.isMosaic || looks.some(({ appearance }) => appearance?.isMosaic)
  const detailOf = ({ frame, appearance }: Taken) =>
    Number(appearance?.detail) - (frame === known.backdrop ? WORTH_CHANGING : 0)

  const [blurriest, ...others] = litOf(looks).sort((a, b) => detailOf(a) - detailOf(b))
  const sharpest = others.pop()
  const apart = APART * (range[1] - range[0])
  const next = others.find(({ at }) => Math.abs(at - Number(blurriest?.at)) > apart)
  if (!blurriest || !next || !sharpest) return { isMosaic }

  const isSeen = await run.analyse(async (load) => {
    const frames = {
      blurriest: await load(blurriest.frame, channel),
      next: await load(next.frame, channel),
      sharpest: await load(sharpest.frame, channel),
    }
    return showsCamera(frames, isMosaic)
  })
  return isSeen ? { isMosaic, backdrop: blurriest.frame } : { isMosaic }
}

/** Those that had the beam. */
export function litOf<Each extends Taken>(looks: readonly Each[]): Each[] {
  const usual = medianOf(looks.map(meanOf).filter(Number.isFinite)) ?? 0
  return looks.filter((look) => meanOf(look) >= DIM * usual)
}

/** For each, whether it shows nothing because the beam was lost. */
export function darkOf(looks: readonly Look[]): boolean[] {
  const brightest = Math.max(...looks.map(meanOf))
  return looks.map((look) => !look.score && meanOf(look) < DIM * brightest)
}

function meanOf({ appearance }: Taken): number {
  return Math.abs(Number(appearance?.mean))
}
