import { messageOf } from '../../../common/errors.ts'
import type { Engine } from '../../lab/engine.ts'
import type { LabConfig } from '../../lab/lab-config.ts'
import type { A2aAccess } from '../contract.ts'

const served = new WeakMap<Engine, A2aAccess>()

/**
 * Serves the lab's agent until the engine closes, if the lab file asks for that. A taken port is
 * no reason to keep the operator from the instruments, so a failure is only announced.
 */
export async function serveAgent(engine: Engine, config: LabConfig): Promise<void> {
  if (!config.a2a) return

  try {
    const { listenForCallers } = await import('./listen.ts')
    served.set(engine, await listenForCallers(engine, config.a2a, config.file))
  } catch (error) {
    const problem = `Remote callers can't reach this lab. ${messageOf(error)}`
    console.warn(problem)
    engine.notify('a2a', problem)
  }
}

export function accessTo(engine: Engine): A2aAccess | null {
  return served.get(engine) ?? null
}
