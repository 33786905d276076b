import type { Value } from '../../instruments/contract.ts'
import { agrees, isTarget } from '../executor/lab-parameter.ts'
import { withChildren } from '../store/lineage.ts'
import { IN_STEPS, stepsOf } from '../store/outline.ts'
import type { Call, Values } from '../store/records.ts'
import type { Services } from './services.ts'

/** What the operator restored in the middle of a run is not the run's doing. */
const OWN_ACTS = `${IN_STEPS} AND effect = 'act' AND startedAt IS NOT NULL AND askedBy != 'operator'`

type Departure = { readonly call: number; readonly from: Value | undefined }

/** Where each parameter stood at a run's start, if the run or one below it has moved it since. */
export async function originOf(services: Services, id: number): Promise<Values> {
  const { store, toolbox } = services
  const departures = await firstDepartures(services, id)

  const origins = toolbox.parameters.flatMap((parameter) => {
    const departure = departures.get(parameter.id)
    const origin = departure && (store.positions.find(id, parameter.id)?.origin ?? departure.from)
    return origin !== undefined && isTarget(parameter, origin) ? [[parameter.id, origin]] : []
  })
  return Object.fromEntries(origins)
}

async function firstDepartures(services: Services, id: number): Promise<Map<string, Departure>> {
  const { store } = services
  const first = new Map<string, Departure>()

  for (const run of withChildren(store, store.runs.get(id))) {
    for await (const steps of stepsOf(store, run.id)) {
      for (const call of store.calls.where(OWN_ACTS, steps)) {
        for (const { parameter, from } of changesBy(services, call)) {
          const isFirst = call.id < (first.get(parameter)?.call ?? Infinity)
          if (isFirst) first.set(parameter, { call: call.id, from })
        }
      }
    }
  }
  return first
}

/** An image that is taken where the stage is lists moves that go nowhere. */
function changesBy({ toolbox }: Services, call: Call): { parameter: string; from?: Value }[] {
  const moves = call.moves.filter(({ parameter, from, to }) => {
    const known = toolbox.parameters.find(({ id }) => id === parameter)
    return known && !agrees(known, from, to)
  })
  const disturbed = toolbox.tools.find(({ name }) => name === call.tool)?.disturbs ?? []
  return [...moves, ...disturbed.map((parameter) => ({ parameter }))]
}
