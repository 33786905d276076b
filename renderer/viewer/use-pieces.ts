/** The detail of a large mosaic: the pieces that are in view, at the level that the screen can show. */
import { LRUCache } from 'lru-cache'
import { useEffect, useState } from 'react'
import { type Pixels, pixelArrays } from '../../common/frames/frame.ts'
import { isPyramid, type Piece, patchOfPiece, piecesIn } from '../../common/frames/pyramid.ts'
import { fetchBytes } from '../engine/frames.ts'
import type { FrameFacts, Shown } from './layers.ts'
import type { Placement } from './placement.ts'

/** By address. */
const recent = new LRUCache<string, Promise<Pixels>>({ max: 300 })

/** So many requests at once leave the browser a connection for Stop. */
const AT_ONCE = 3

/** The same objects each time, so that a pan repaints nothing. */
const madeFor = new WeakMap<Shown, WeakMap<Pixels, Shown>>()

type Arrived = ReadonlyMap<string, Pixels>

/** Each is shown as `shown` is, over it. Until a piece has come, the overview shows through. */
export function usePieces(shown: Shown, placement: Placement): Shown[] {
  const wanted = piecesInView(shown, placement)
  const addresses = wanted.flatMap((piece) => addressesOf(shown, piece)).join(' ')
  const arrived = useArrivals(addresses, shown.frame)

  const made = madeFor.get(shown) ?? new WeakMap<Pixels, Shown>()
  madeFor.set(shown, made)

  return wanted.flatMap((piece) => {
    const planes = addressesOf(shown, piece).flatMap((address) => arrived.get(address) ?? [])
    const [first] = planes
    if (!first || planes.length < shown.layers.length) return []

    const layers = shown.layers.map((layer, at) => ({ ...layer, pixels: planes[at] ?? first }))
    const each = made.get(first) ?? { ...shown, layers, patch: patchOfPiece(piece) }
    made.set(first, each)
    return [each]
  })
}

function piecesInView(
  { frame, patch, mix, layers }: Shown,
  { whole, visible }: Placement,
): Piece[] {
  const isOwn = mix !== 'difference' && layers.every(({ name }) => frame.channels.includes(name))
  if (!isPyramid(frame) || !patch || !isOwn || visible.width <= 0) return []

  const [across, down] = [frame.width / whole.width, frame.height / whole.height]
  const level = Math.max(Math.round(Math.log2(across / devicePixelRatio)), 0)
  if (2 ** level >= patch.stride) return []

  const [x, y] = [(visible.x - whole.x) * across, (visible.y - whole.y) * down]
  const width = Math.min(visible.width * across, frame.width - x)
  const height = Math.min(visible.height * down, frame.height - y)

  const scale = 2 ** level
  const region = { x: x / scale, y: y / scale, width: width / scale, height: height / scale }
  return piecesIn(region, level)
}

/** The time tells apart frames of two databases that one address has served. */
function addressesOf({ frame, layers }: Shown, { level, column, row }: Piece): string[] {
  return layers.map(({ name }) => {
    const query = `channel=${encodeURIComponent(name)}&level=${level}&column=${column}&row=${row}`
    return `/frames/${frame.id}/piece?${query}&at=${frame.at}`
  })
}

/** Fetches those that are missing. One that has left the view before its turn is never asked for. */
function useArrivals(addresses: string, { dtype }: FrameFacts): Arrived {
  const [arrived, setArrived] = useState<Arrived>(new Map())

  useEffect(() => {
    const wanted = addresses.split(' ').filter(Boolean)
    const waiting = [...wanted]
    let isCurrent = true
    const stillWanted = (before: Arrived) => [...before].filter(([key]) => wanted.includes(key))

    async function fetchInTurn(): Promise<void> {
      for (let address = waiting.shift(); address; address = waiting.shift()) {
        const pixels = await fetchPiece(address, dtype).catch(() => undefined)
        const entry = pixels && ([address, pixels] as const)
        if (entry && isCurrent) setArrived((before) => new Map([...stillWanted(before), entry]))
      }
    }

    for (let lane = 0; lane < AT_ONCE; lane++) void fetchInTurn()
    return () => {
      isCurrent = false
      waiting.length = 0
    }
  }, [addresses, dtype])

  return arrived
}

function fetchPiece(address: string, dtype: FrameFacts['dtype']): Promise<Pixels> {
  const pixels =
    recent.get(address) ?? fetchBytes(address).then((bytes) => new pixelArrays[dtype](bytes))
  recent.set(address, pixels)
  pixels.catch(() => recent.delete(address))
  return pixels
}
