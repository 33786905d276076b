/** Serves live view, a frame for each request, so that none is ever queued. */
import type { Handler } from 'hono'
import { z } from 'zod'
import { finiteSample } from '../../common/frames/contrast.ts'
import { type Frame, pixelArrays } from '../../common/frames/frame.ts'
import { type LivePicture, packPicture } from '../../common/frames/live-picture.ts'
import { shownChannels } from '../../common/frames/reduce.ts'
import type { Patch } from '../../common/frames/thin.ts'
import { clamp } from '../../common/numbers.ts'
import { bin } from '../analysis/live/bin.ts'
import { quickSharpness } from '../analysis/live/focus-meter.ts'
import { saturationOf } from '../analysis/live/saturation.ts'
import type { LiveFrame } from '../executor/live/live-frames.ts'
import { parseInput } from '../executor/parse-input.ts'
import type { Engine } from '../lab/engine.ts'
import { bytesOf } from './frame-routes.ts'

const SAMPLES = 8192

/** The most pixels a side that are sent, give or take a half. */
const LONGEST_SIDE = 2048

const share = (usual: number) => z.coerce.number().min(0).max(1).default(usual)

const Query = z.object({
  run: z.coerce.number().int(),
  /** The number of the last frame that the window has. */
  seen: z.coerce.number().int().default(0),
  /** It has been zoomed or the like, and wants that frame again if there is no newer. */
  again: z.stringbool().default(false),
  /** Its own name for itself, and whether a key or the pointer has been used in it. */
  window: z.string().max(64).default(''),
  input: z.stringbool().default(false),
  /** The part in view, in shares of the frame, and how many pixels of the screen that spans. */
  left: share(0),
  right: share(1),
  top: share(0),
  bottom: share(1),
  side: z.coerce.number().positive().default(512),
})

type Query = z.infer<typeof Query>

/** Answers with a packed `LivePicture` of each `channel` named, or with 204 if there is none yet. */
export function liveFrames({ tasks }: Engine, asker: 'operator' | 'watcher'): Handler {
  return async (context) => {
    const query = parseInput('/live', Query, context.req.query())
    const { run, seen, again, window, input } = query
    const viewer = asker === 'operator' ? { window, hasInput: input } : undefined

    const live = await tasks.audience.look(run, seen, viewer)
    if (!live || (live.tally.frames <= seen && !again)) return context.body(null, 204)

    const picture = await pictureOf(live, query, context.req.queries('channel') ?? [])
    return bytesOf(packPicture(picture), 'application/octet-stream')
  }
}

async function pictureOf(live: LiveFrame, query: Query, wanted: string[]): Promise<LivePicture> {
  const { frame, at, source, settings, bitDepth, tally, isStreamed, position, parameters } = live
  const { width, height, geometry, dtype } = frame
  const names = frame.channels.map(({ name }) => name)
  const chosen = names.some((name) => wanted.includes(name)) ? wanted : shownChannels(names)
  const shown = frame.channels.filter(({ name }) => chosen.includes(name))
  const patch = patchOf(frame, query)

  const channels = []
  for (const { name, pixels } of shown) {
    channels.push({
      name,
      pixels: await bin(pixels, dtype, width, patch),
      sample: new pixelArrays[dtype](finiteSample(pixels, SAMPLES)),
      saturation: await saturationOf(pixels, frame, bitDepth),
    })
  }

  return {
    run: query.run,
    frame: { width, height, geometry, dtype, channels: names, source, settings, at },
    ...{ tally, isStreamed, position, parameters, patch, channels },
    sharpness: shown[0] ? quickSharpness(shown[0].pixels, width, patch) : null,
  }
}

/** It is made of whole squares, on a grid that stays put as the view is panned. */
function patchOf(frame: Frame, { left, right, top, bottom, side }: Query): Patch {
  const longest = Math.max((right - left) * frame.width, (bottom - top) * frame.height)
  const coarsest = Math.min(frame.width, frame.height)
  const stride = clamp(Math.round(longest / Math.min(side, LONGEST_SIDE)), 1, coarsest)

  function span(from: number, to: number, length: number): [number, number] {
    const squares = Math.floor(length / stride)
    const first = Math.min(Math.floor((from * length) / stride), squares - 1)
    const end = clamp(Math.ceil((to * length) / stride), first + 1, squares)
    return [first * stride, (end - first) * stride]
  }

  const [[x, width], [y, height]] = [
    span(left, right, frame.width),
    span(top, bottom, frame.height),
  ]
  return { x, y, width, height, stride }
}
