import { InputError } from '../../common/errors.ts'
import { suggestName } from '../../common/nearest-name.ts'
import type { TaskManager } from '../tasks/task-manager.ts'
import type { ConnectedLab } from './connect.ts'
import type { LabConfig } from './lab-config.ts'

const WAIT_MS = 30_000

type Parts = { config: LabConfig; lab: ConnectedLab; tasks: TaskManager }

/**
 * Connects to an instrument afresh, or to those that it is made of. Where one of them is offline,
 * the others are left alone. Throws, with the reason, if it is offline afterwards.
 */
export async function reconnect(name: string, { config, lab, tasks }: Parts): Promise<void> {
  const { toolbox, connections, instruments } = lab
  if (!instruments.has(name)) {
    throw new InputError(
      `There is no instrument "${name}". ${suggestName(name, [...instruments.keys()])}`,
    )
  }

  if (toolbox.isReleased(name)) throw new InputError(toolbox.whyOffline(name))

  const links = linksOf(name, lab)
  const down = links.filter((each) => connections.offline.has(each))
  const chosen = down.length > 0 ? down : links
  if (chosen.length === 0) throw new InputError(`${name} keeps no connection open.`)
  if (tasks.isCalling(chosen)) {
    throw new InputError(`A call on ${name} is under way. Let it end, or press Stop.`)
  }
  if (down.length === 0) checkUndisturbed(name, chosen, { config, lab, tasks })

  const tries = Promise.all(chosen.map((each) => connections.reconnect(each)))
  await toolbox.clock.deadline(tries, WAIT_MS, name).catch((error: unknown) => {
    // A driver that says how it is getting on has its say in place of this.
    if (!chosen.some((each) => connections.connecting.has(each))) throw error
  })

  const reason = toolbox.whyUnusable(name)
  if (reason) throw new InputError(reason)
}

/** Those of an instrument and its parts that have a connection of their own. */
export function linksOf(name: string, { toolbox, connections }: ConnectedLab): string[] {
  return toolbox.withReached([name]).filter((each) => connections.canReconnect(each))
}

/** Even a moment offline would fail a run, or trip an interlock and so apply the safe state. */
function checkUndisturbed(name: string, links: readonly string[], { config, lab, tasks }: Parts) {
  const run = tasks.holderOf(links)
  if (run !== undefined) throw new InputError(`Run ${run} is using ${name}. Pause it first.`)

  const watched = config.interlocks.find(({ parameter }) => {
    const [instrument = ''] = parameter.split('.')
    return lab.toolbox.withReached([instrument]).some((each) => links.includes(each))
  })
  if (watched) {
    throw new InputError(
      `${name} is online, and dropping its connection would trip the interlock on ${watched.parameter}.`,
    )
  }
}
