/** What has been found in frames, and which of it is selected. Objects go by their index. */
import { create } from 'zustand'
import { messageOf } from '../../../common/errors.ts'
import type { Wanted } from '../../../main/analysis/objects/locate-objects.ts'
import type { ObjectsResult } from '../../../main/executor/tools/image-objects.ts'
import type { FrameRecord } from '../../../main/store/records.ts'
import { callToEnd } from '../../engine/move-to.ts'
import { useDisplay } from '../display.ts'
import { chooseChannels, type FrameFacts } from '../layers.ts'

export type Finding = {
  readonly channel: string | undefined
  /** With neither of these, it is being sought. */
  readonly result?: ObjectsResult
  readonly problem?: string
  readonly selected: ReadonlySet<number>
  /** The one that was picked last, which the table keeps in view. */
  readonly active?: number
}

type ObjectsState = {
  readonly isShown: boolean
  readonly wanted: Wanted
  readonly takesEdge: boolean
  /** By `keyOf`, oldest first. */
  readonly findings: ReadonlyMap<string, Finding>
}

const FRAMES_KEPT = 20

export const useObjects = create<ObjectsState>(() => ({
  isShown: false,
  wanted: {},
  takesEdge: true,
  findings: new Map(),
}))

export function useFinding(frame: FrameFacts): Finding | undefined {
  return useObjects(({ isShown, findings }) => (isShown ? findings.get(keyOf(frame)) : undefined))
}

/** Opens or closes the panel. Opening it looks for objects, unless that has been done. */
export function toggleObjects(frame: FrameRecord): void {
  const { isShown, findings } = useObjects.getState()
  useObjects.setState({ isShown: !isShown })
  if (!isShown && !findings.has(keyOf(frame))) void findObjects(frame)
}

/** In the first of its channels that is on screen. */
export async function findObjects(frame: FrameRecord): Promise<void> {
  const [channel] = chooseChannels(frame, useDisplay.getState()).names
  const input = { image: frame.id, channel, ...useObjects.getState().wanted }
  const sought: Finding = { channel, selected: new Set() }
  keep(frame, sought)

  const outcome = await callToEnd('image.objects', input).then(
    ({ result }) => ({ result: result as ObjectsResult }),
    (error) => ({ problem: messageOf(error) }),
  )
  const isLatest = useObjects.getState().findings.get(keyOf(frame)) === sought
  if (isLatest) keep(frame, { ...sought, ...outcome })
}

export function selectObjects(
  frame: FrameFacts,
  selected: Iterable<number>,
  active?: number,
): void {
  const finding = useObjects.getState().findings.get(keyOf(frame))
  if (finding) keep(frame, { ...finding, selected: new Set(selected), active })
}

/** Selects one alone, or with `adds` takes it into the selection or out of it. */
export function pickObject(frame: FrameFacts, index: number, adds: boolean): void {
  const selected = new Set(adds ? useObjects.getState().findings.get(keyOf(frame))?.selected : [])
  if (!selected.delete(index)) selected.add(index)
  selectObjects(frame, selected, index)
}

/** Each that is listed and drawn, with its index. */
export function listedIn({ objects }: ObjectsResult, takesEdge: boolean) {
  return objects.flatMap((object, index) => (takesEdge || !object.edge ? { ...object, index } : []))
}

export type Listed = ReturnType<typeof listedIn>[number]

function keep(frame: FrameFacts, finding: Finding): void {
  const others = [...useObjects.getState().findings].filter(([key]) => key !== keyOf(frame))
  useObjects.setState({ findings: new Map(others.slice(-FRAMES_KEPT)).set(keyOf(frame), finding) })
}

/** The time tells apart frames of two databases. Live view's frame has no id, and so no finding. */
function keyOf(frame: FrameFacts): string {
  return `${'id' in frame && frame.id} ${frame.at}`
}
