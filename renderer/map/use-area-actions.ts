/** What can be done with a rectangle on the map. All of it goes through the executor. */
import { isJsonObject } from '../../common/json.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import { addToDraft } from '../composer/draft.ts'
import { api } from '../engine/api.ts'
import { callToEnd } from '../engine/move-to.ts'
import { useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { openForm } from '../forms/open-form.ts'
import { showFrame, showRun } from '../screen.ts'
import { fieldFor, fitsInOne } from './acquisition.ts'
import { type Area, centreOf, describeArea, sharedBy, sizeOf } from './area.ts'
import { select, useMap } from './map-state.ts'
import { bestFrameOf } from './placed.ts'
import { factorBetween } from './stage.ts'
import type { Scene } from './use-scene.ts'

export type SearchTarget = { readonly image: number } | { readonly description: string }

export function useAreaActions({ stage, placed, outline }: Scene, area: Area) {
  const { database } = useLab()
  const { attempt, ...request } = useRequest()
  const { name, imager, unit } = stage

  const source = bestFrameOf(placed, area)
  const isBeyondCamera = Boolean(imager?.isCamera && outline && !fitsInOne(area, outline))
  const canSurvey = imager?.isCamera ? isBeyondCamera && Boolean(stage.axes) : Boolean(imager)
  const areaInput = { imager: name, area: { x: [...area.x], y: [...area.y] } }

  /** The rectangle stays if the work fails, so that it can be mended. */
  const doing = (work: () => Promise<unknown>) => {
    return attempt(() => work().then(() => select(name, null)))
  }

  async function acquire() {
    if (!imager) return
    const field = imager.isCamera ? centreOf(area) : fieldFor(area, imager.defaultField)
    showFrame(null)
    await callToEnd(`${name}.acquire_image`, field)
  }

  async function search(target: SearchTarget) {
    showRun((await api.start({ workflow: 'roi-search', input: { ...areaInput, target } })).id)
  }

  async function takeAsTarget() {
    if (!source) return
    const frame = await crop(source.frame, area, unit)
    const centre = centreOf(source.isWhole ? area : sharedBy(area, source.bounds))
    useMap.setState({ target: { frame, database, imager: name, centre, isWhole: source.isWhole } })
  }

  async function attach() {
    const place = `${describeArea(area, unit)} on ${name}`
    if (!source) return addToDraft({ text: `The area ${place}` })

    const frame = await crop(source.frame, area, unit)
    const shows = source.isWhole ? 'shows' : 'shows part of'
    addToDraft({ text: `Frame ${frame} ${shows} the area ${place}`, frame })
  }

  return {
    ...request,
    source,
    canSurvey,
    canAcquire: !(isBeyondCamera && canSurvey),
    acquire: () => doing(acquire),
    survey: () => openForm('survey', { ...areaInput, stitch: true }),
    search: (target: SearchTarget) => doing(() => search(target)),
    searchWithOptions: (target: SearchTarget) => openForm('roi-search', { ...areaInput, target }),
    takeAsTarget: () => doing(takeAsTarget),
    attach: () => doing(attach),
  }
}

/** Returns the new frame's id. */
async function crop(frame: FrameRecord, area: Area, unit: string): Promise<number> {
  const factor = factorBetween(unit, frame.geometry?.unit ?? unit) ?? 1
  const inOwnUnit = Object.entries({ ...centreOf(area), ...sizeOf(area) }).map(([key, length]) => {
    return [key, length * factor]
  })

  const input = { image: frame.id, crop: Object.fromEntries(inOwnUnit) }
  const { result } = await callToEnd('image.crop', input)
  return Number(isJsonObject(result) && result.frame)
}
