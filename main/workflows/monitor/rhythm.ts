/** When a recurring run acts. The beats that it missed are dropped, never made up. */
import { z } from 'zod'
import type { RunContext } from '../../tasks/run-context.ts'

/** Null until the first beat, which comes at once. */
export const Rhythm = z.object({ began: z.number(), due: z.number() }).nullable()

export type Rhythm = NonNullable<z.infer<typeof Rhythm>>

export type Tempo = { readonly intervalMs: number; readonly lifeMs: number }

/** Sleeps until the next beat. Null if the run's time is up instead. */
export async function awaitBeat(
  run: RunContext,
  rhythm: Rhythm | null,
  { intervalMs, lifeMs }: Tempo,
): Promise<Rhythm | null> {
  if (!rhythm) {
    const now = await run.now()
    return { began: now, due: now }
  }

  const end = rhythm.began + lifeMs
  await run.sleepUntil(Math.min(rhythm.due, end), intervalMs)
  return (await run.now()) < end ? rhythm : null
}

/** Keeps the beat while it can, but rests for at least half an interval after each. */
export function afterBeat({ began, due }: Rhythm, now: number, { intervalMs }: Tempo): Rhythm {
  const isOnBeat = now >= due && now < due + intervalMs
  return {
    began,
    due: isOnBeat ? Math.max(due + intervalMs, now + intervalMs / 2) : now + intervalMs,
  }
}
