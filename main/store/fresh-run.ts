/** The lab as runs record it. */
export type RecordedLab = {
  readonly id: number
  readonly simulated: boolean
  readonly folder: string
}

/** The fields with which every run begins. */
export function freshFields(lab: RecordedLab, now: number) {
  return {
    status: 'running',
    ending: null,
    result: null,
    error: null,
    failedCall: null,
    failedChild: null,
    usage: null,
    turn: null,
    lab: lab.id,
    lastLab: lab.id,
    simulated: lab.simulated,
    createdAt: now,
    updatedAt: now,
  } as const
}
