/** A change of setup doesn't wait for loops and monitors, so it must know which it would end. */
import type { Engine } from '../../lab/engine.ts'
import type { LabConfig } from '../../lab/lab-config.ts'
import type { Run } from '../../store/records.ts'
import type { HostedLab } from '../hosted-lab.ts'

const UNDER_WAY = `parent IS NULL AND turn IS NULL AND status IN ('queued', 'running', 'waiting')
  AND policy ->> 'background' ORDER BY id`

/** Those that can't go on in this database, or with this `config` of the same lab. */
export function runsEndedBy(
  { slot, plan }: HostedLab,
  database: string,
  config?: LabConfig,
): Run[] {
  const running = inBackground(slot.engine)
  if (database !== plan.location.database) return running
  if (!config) return []

  const removed = namesIn(plan.config).filter((name) => !namesIn(config).includes(name))
  return running.filter((run) => {
    // One that has no grant, as a loop, works only through a model.
    if (run.policy.lease === 'none') return config.models.length === 0
    return removed.some((instrument) => uses(slot.engine, run, instrument))
  })
}

function inBackground({ store }: Engine): Run[] {
  return store.isOpen ? store.runs.where(UNDER_WAY) : []
}

function namesIn({ instruments }: LabConfig): string[] {
  return instruments.map(({ name }) => name)
}

function uses({ store }: Engine, run: Run, instrument: string): boolean {
  return store.grants.where('run = ?', run.id).some(({ term }) => {
    return [term.tool, ...Object.keys(term.ranges)].some((id) => id.startsWith(`${instrument}.`))
  })
}
