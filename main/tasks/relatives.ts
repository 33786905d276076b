/** Runs that go on side by side under one root, as a flow's tasks do, have an instrument one at a time. */
import { setImmediate as yieldThread } from 'node:timers/promises'
import { doubtOn } from '../executor/doubts.ts'
import type { ActiveRun } from './active-run.ts'
import { UNFINISHED } from './run-rows.ts'

/**
 * Takes the instruments once no relative is midway with them. A relative that waits lets go of its
 * instruments for the operator's sake, but they stay its own as far as the family goes.
 */
export async function takeAfterRelatives(
  run: ActiveRun,
  instruments: readonly string[],
): Promise<void> {
  const isRoot = run.sponsors.length === 1
  if (isRoot || run.sponsors.some(({ run: id, confined }) => confined && hasBegun(run, id))) {
    return run.lease.take(instruments)
  }

  // On resuming, this lets every relative replay its step and show that it is midway.
  await yieldThread()
  const wanted = [...run.lease.instruments, ...instruments]

  for (;;) {
    await run.lease.take(instruments)
    if (!isTaken(run, wanted)) return
    await waitUntilFree(run, wanted)
  }
}

async function waitUntilFree(run: ActiveRun, wanted: readonly string[]): Promise<void> {
  const free = Promise.withResolvers<void>()
  const stopListening = run.services.store.onCommit(() => {
    if (!isTaken(run, wanted)) free.resolve()
  })
  await run.idle('queued', free.promise).finally(stopListening)
}

function isTaken(run: ActiveRun, wanted: readonly string[]): boolean {
  const { store } = run.services
  const doubt = doubtOn(store, wanted)

  return relativesOf(run).some((other) => {
    const isSharing = other.lease.instruments.some((name) => wanted.includes(name))
    const isUsing = doubt?.run === other.id || (isSharing && hasBegun(run, other.id))
    return isUsing && UNFINISHED.includes(store.runs.get(other.id).status)
  })
}

/** Those with the same root, but for the run's own parents. */
function relativesOf({ sponsors, surroundings }: ActiveRun): ActiveRun[] {
  return surroundings.all.filter((other) => {
    const hasSameRoot = other.sponsors.at(-1)?.run === sponsors.at(-1)?.run
    return hasSameRoot && !sponsors.some(({ run }) => run === other.id)
  })
}

/** A numerical run notes where its parameters are when it first has its instruments. */
function hasBegun({ services }: ActiveRun, id: number): boolean {
  return services.store.positions.of(id).length > 0
}
