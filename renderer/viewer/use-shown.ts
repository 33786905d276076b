import { useMemo } from 'react'
import { isPyramid, overviewPatchOf } from '../../common/frames/pyramid.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import { fetchPixels } from '../engine/frames.ts'
import { useLatest } from '../engine/use-latest.ts'
import { type Display, useDisplay } from './display.ts'
import {
  chooseChannels,
  differenceOf,
  layersOf,
  type Planes,
  type Shown,
  withContrastOf,
} from './layers.ts'
import { useViewer } from './viewer-state.ts'

type Loaded = { readonly title: string; readonly planes: Planes; readonly reference?: Planes }

/** A frame ready to paint, with the one that it is compared with. */
export function useShown(frame: FrameRecord): { shown?: Shown; other?: Shown; problem?: string } {
  const display = useDisplay()
  const reference = useViewer((viewer) => viewer.reference)
  const subtracts = useViewer((viewer) => viewer.comparison === 'difference')

  const wanted = [frame, reference].map((each) => {
    return each && [each.id, each.at, chooseChannels(each, display)]
  })
  const { value, problem } = useLatest(JSON.stringify([wanted, subtracts]), load)

  async function load(): Promise<Loaded> {
    const title = `Frame ${frame.id}`
    if (!reference) return { title, planes: await fetchPlanes(frame, display) }

    const both = await Promise.all([fetchPlanes(frame, display), fetchPlanes(reference, display)])
    return subtracts
      ? { title: `${title} less frame ${reference.id}`, planes: differenceOf(...both) }
      : { title, planes: both[0], reference: both[1] }
  }

  return useMemo(() => (value ? toShow(value, display) : { problem }), [value, problem, display])
}

async function fetchPlanes(frame: FrameRecord, display: Display): Promise<Planes> {
  const { mix, names } = chooseChannels(frame, display)
  const patch = isPyramid(frame) ? overviewPatchOf(frame) : undefined
  const channels = names.map(async (name) => {
    return { name, pixels: await fetchPixels(frame, name, undefined, patch?.stride) }
  })
  return { frame, mix, patch, channels: await Promise.all(channels) }
}

function toShow({ title, planes, reference }: Loaded, display: Display) {
  const shown = { ...planes, title, layers: layersOf(planes, display) }
  if (!reference) return { shown }

  const layers = withContrastOf(shown.layers, layersOf(reference, display))
  return { shown, other: { ...reference, title: `Frame ${reference.frame.id}`, layers } }
}
