/** The simulated camera's buffer, between its own clock and whoever fetches its frames. */
import { EventEmitter, once } from 'node:events'
import type { Field, Frame } from '../../common/frames/frame.ts'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import type { Exposure, Operation, StreamRequest } from '../contract.ts'
import { asMounted, type Mounting } from './mounting.ts'
import type { Sample } from './sample.ts'
import { filmScene, paintScene, SCENE_MODULE, type Scene, shows } from './scene.ts'
import type { Shot, Simulation } from './simulation.ts'

export type Camera = {
  readonly simulation: Simulation
  readonly sample: Sample
  readonly mounting?: Mounting | undefined
  readonly bufferFrames?: number | undefined
}

/** The sensor is read at 50 million pixels a second, which for 2048 x 2048 is 12 frames. */
const PIXELS_PER_MS = 50_000
const SHORTEST_READOUT_MS = 1
/** 4 GiB, in two channels of 16 bits. */
const BUFFER_PIXELS = 2 ** 30

const paintOffThread = offThread(SCENE_MODULE, paintScene)
const filmOffThread = offThread(SCENE_MODULE, filmScene)

/** The buffer holds only what each frame saw. Its pixels are worked out as it is fetched. */
export async function* streamFrames(
  camera: Camera,
  field: Field,
  request: StreamRequest,
  operation: Operation,
): AsyncGenerator<Exposure> {
  let scene: Scene | undefined

  async function develop({ centre, view }: Shot): Promise<Frame> {
    const grid = shapeOfField({ ...field, ...centre }, 'um')
    const seen = asMounted(grid, centre, camera.mounting)
    if (!scene || !shows(scene, seen, view)) scene = await paintOffThread(camera.sample, seen, view)
    return { ...grid, dtype: 'uint16', channels: await filmOffThread(scene, seen, view) }
  }

  for await (const shot of bufferedShots(camera, field, request, operation)) {
    yield { frame: await develop(shot), at: shot.at }
  }
}

async function* bufferedShots(
  { simulation, bufferFrames }: Camera,
  field: Field,
  request: StreamRequest,
  operation: Operation,
): AsyncGenerator<Shot> {
  const grid = shapeOfField(field, 'um')
  const { width, height } = grid
  const room = bufferFrames ?? Math.floor(BUFFER_PIXELS / (width * height))
  const readoutMs = Math.max((width * height) / PIXELS_PER_MS, SHORTEST_READOUT_MS)
  const news = new EventEmitter()
  const left = new AbortController()
  const signal = AbortSignal.any([operation.signal, left.signal])
  let buffer: Shot[] = []
  let isRunning = true

  function deliver(shot: Shot | 'dropped'): void {
    if (request.count === undefined) buffer = shot === 'dropped' ? buffer : [shot]
    else if (shot === 'dropped') throw new Error('The camera dropped a frame.')
    else if (buffer.length < room) buffer.push(shot)
    else throw new Error(`The camera's buffer of ${room} frames overflowed.`)
    news.emit('news')
  }

  const sequence = { ...request, readoutMs, grid, deliver }
  const running = simulation.run({ x: field.x, y: field.y }, sequence, { ...operation, signal })
  const ended = Promise.allSettled([running]).then(() => {
    isRunning = false
    news.emit('news')
  })

  try {
    while (isRunning || buffer.length > 0) {
      const shot = buffer.shift()
      if (shot) yield shot
      else await once(news, 'news')
    }
    await running
  } finally {
    left.abort()
    await ended
  }
}
