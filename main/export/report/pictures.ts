/** A few of the frames, as the console and a model see them. */

import { isColour } from '../../../common/frames/channels.ts'
import { fixedContrastOf } from '../../../common/frames/contrast.ts'
import { encodePreview } from '../../../common/frames/preview.ts'
import { OVERVIEW_SIDE } from '../../../common/frames/pyramid.ts'
import { displayUnit, formatValue } from '../../../common/frames/units.ts'
import { valueAt } from '../../../common/json.ts'
import { countedWithCommas } from '../../../common/text/counted.ts'
import type { FrameRecord } from '../../store/records.ts'
import { type Content, markup } from '../formats/markup.ts'
import type { Snapshot } from '../snapshot.ts'
import { inWords } from './wording.ts'

const MOST_PICTURES = 9

export async function* pictures(snapshot: Snapshot): AsyncGenerator<Content> {
  const { soundFrameIds: frameIds, store } = snapshot
  if (frameIds.length === 0) return

  const results = framesInResults(snapshot)
  const chosen = choose(withoutAids(frameIds, snapshot), results)
  const which = chosen.length < frameIds.length ? `${chosen.length} of ` : ''
  yield markup`<p class="muted">${which}${countedWithCommas(frameIds.length, 'frame')}, stretched and compressed for the eye.
Measure from the files.</p>
<div class="figures pictures">`

  for (const id of chosen) {
    yield await figureOf(store.frames.get(id), results.includes(id), snapshot)
  }
  yield markup`</div>`
}

function framesInResults({ parts, soundFrameIds }: Snapshot): number[] {
  const named = parts.map(({ run }) => valueAt(run.result, 'frame'))
  return soundFrameIds.filter((id) => named.includes(id))
}

/** A run that took nothing else, such as an autofocus, shows its aids. */
function withoutAids(ids: readonly number[], { store }: Snapshot): readonly number[] {
  const data = ids.filter((id) => store.frames.get(id).role === 'data')
  return data.length > 0 ? data : ids
}

/** The favoured frames, and others spread evenly from the first to the last. */
function choose(ids: readonly number[], favoured: readonly number[]): number[] {
  const kept = favoured.slice(-MOST_PICTURES / 3)
  const others = ids.filter((id) => !kept.includes(id))
  const count = Math.min(others.length, MOST_PICTURES - kept.length)

  const spread = Array.from({ length: count }, (_, index) => {
    return others[Math.round((index * (others.length - 1)) / Math.max(count - 1, 1))] ?? []
  })
  return [...kept, ...spread.flat()].sort((a, b) => a - b)
}

async function figureOf(record: FrameRecord, isResult: boolean, snapshot: Snapshot) {
  const { id, source, height, channels, parameters, labels } = record
  const inColour = height > 1 && isColour({ channels: channels.map((name) => ({ name })) })
  const shown = inColour ? channels : channels.slice(0, 1)
  const frame = await snapshot.store.frames.overview(id, OVERVIEW_SIDE, shown)
  const { mediaType, bytes, caption } = await encodePreview(frame, fixedContrastOf(record))

  const z = parameters[`${source}.z`]
  const unit = snapshot.unitOf(record, `${source}.z`)
  const about = [
    source,
    z !== undefined && unit !== '' && `z ${formatValue(z, displayUnit(unit))}`,
    record.role === 'aid' && 'an aid',
    inWords(Object.keys(labels).length > 0 ? labels : record.index),
  ]

  return markup`<figure>
<img src="data:${mediaType};base64,${Buffer.from(bytes).toString('base64')}" alt="${caption}">
<figcaption><b>Frame ${id}${isResult && ', the result'}</b> · ${about.filter(Boolean).join(' · ')}</figcaption>
</figure>`
}
