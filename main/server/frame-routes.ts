import { type Context, Hono } from 'hono'
import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { bytesOfPixels, MAX_FRAME_BYTES, type Pixels } from '../../common/frames/frame.ts'
import { hasPiece, isPyramid, patchOfPiece } from '../../common/frames/pyramid.ts'
import { parseInput } from '../executor/parse-input.ts'
import type { Engine } from '../lab/engine.ts'
import type { FrameTable } from '../store/frame-table.ts'
import { projectionOf } from './projection.ts'
import { reducedFrames } from './reduced-frames.ts'
import { sizeLimit } from './refusal.ts'

/** Pixels travel as bytes, since typed arrays don't survive the encoding of /rpc. */
export function frameRoutes(engine: Engine): Hono {
  const reduced = reducedFrames(engine.store.frames)

  return new Hono()
    .get('/reduced', async (context) => {
      return bytesOf(await reduced(context.req.query()), 'application/octet-stream')
    })
    .get('/projection', async (context) => {
      const pixels = await projectionOf(engine.store.frames, context.req.query())
      return bytesOf(pixels, 'application/octet-stream')
    })
    .get('/:id{[0-9]+}/pixels', async (context) => {
      const stride = Number(context.req.query('stride') ?? 1)
      const pixels = await engine.pixels(idOf(context), context.req.query('channel'), stride)
      return bytesOf(pixels, 'application/octet-stream')
    })
    .get('/:id{[0-9]+}/piece', async (context) => {
      const pixels = await pieceOf(engine.store.frames, idOf(context), context.req.query())
      return bytesOf(bytesOfPixels(pixels), 'application/octet-stream')
    })
    .get('/:id{[0-9]+}/preview', async (context) => {
      const { bytes, mediaType } = await engine.picture(idOf(context))
      return bytesOf(bytes, mediaType)
    })
    .post('/', sizeLimit('This image', MAX_FRAME_BYTES), async (context) => {
      const bytes = new Uint8Array(await context.req.arrayBuffer())
      return Response.json(await engine.importImage(bytes, context.req.query('name') || 'image'))
    })
}

const Place = z.coerce.number().pipe(z.int().nonnegative())
const PieceQuery = z.object({ channel: z.string(), level: Place, column: Place, row: Place })

function pieceOf(frames: FrameTable, id: number, query: unknown): Promise<Pixels> {
  const { channel, ...piece } = parseInput('/frames/piece', PieceQuery, query)
  const record = frames.get(id)
  if (!isPyramid(record) || !hasPiece(record, piece)) {
    throw new InputError(`Frame ${id} has no such piece.`)
  }

  const { x, y, width, height } = patchOfPiece({ ...piece, level: 0 })
  return frames.region(record, { x, y, width, height }, channel, piece.level)
}

function idOf(context: Context): number {
  return Number(context.req.param('id'))
}

/** As a stream, because a Response would copy an array, and a frame may be a gigabyte. */
export function bytesOf(bytes: Uint8Array, mediaType: string): Response {
  const headers = { 'Content-Type': mediaType, 'Content-Length': String(bytes.byteLength) }
  return new Response(ReadableStream.from([bytes]), { headers })
}
