import { EventEmitter } from 'node:events'
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Clock } from '../../common/clock.ts'
import { messageOf } from '../../common/errors.ts'
import { asObject } from '../../common/json.ts'
import type { Instrument } from '../../instruments/contract.ts'
import type { LabWorkflow } from '../assistant/assisted-workflow.ts'
import { Knowledge } from '../assistant/knowledge/knowledge.ts'
import { webTools } from '../assistant/web/web-tools.ts'
import { workspaceTools } from '../assistant/workspace/workspace-tools.ts'
import { Toolbox } from '../executor/toolbox.ts'
import { Notebook } from '../store/notebook.ts'
import type { Presets } from '../store/presets.ts'
import { checkNames } from './check-names.ts'
import { type ConnectionEvents, Connections } from './connections.ts'
import { type Fault, partOf } from './fault.ts'
import { fileKey, imagerKey, labKey } from './imager-key.ts'
import { InstrumentLog } from './instrument-log.ts'
import type { LabConfig } from './lab-config.ts'
import { privatePaths } from './locations.ts'
import type { Releases } from './releases.ts'

export interface ConnectedLab {
  readonly instruments: ReadonlyMap<string, Instrument>
  readonly connections: Connections
  readonly releases: Releases
  readonly toolbox: Toolbox
  readonly knowledge: Knowledge
  readonly presets: Presets
  readonly log: InstrumentLog
  /** As they are known now. */
  faults(): Fault[]
  /** Reads the descriptions again, since this instrument's standing has changed. */
  refresh(instrument: string): void
  /** `change`: an instrument's description or its connection. `log`: a new line in the log. */
  readonly events: EventEmitter<{ change: []; log: [] }>
  close(): Promise<void>
}

/** Connects to every instrument, and checks the rest of the lab file against what they offer. */
export async function connectLab(
  config: LabConfig,
  database: string,
  workflows: readonly LabWorkflow[],
  clock: Clock,
  releases: Releases,
): Promise<ConnectedLab> {
  const events = new EventEmitter<{ change: []; log: [] }>()
  const log = new InstrumentLog()
  const notebook = new Notebook(database, clock)
  const lab = labKey(config, database)
  const knowledge = new Knowledge(config.knowledge, notebook.file, lab)
  let misfits: Fault[] = []
  let toolbox: Toolbox | undefined

  const refresh = (instrument: string) => toolbox && takeIn(toolbox, instrument)
  const listeners: ConnectionEvents = {
    onChange: refresh,
    onLog(instrument, text) {
      log.add(instrument, text)
      events.emit('log')
    },
  }
  const connections = new Connections(config, database, clock, listeners, releases.names)

  /** An instrument that comes online and doesn't fit the lab file stays out of use. */
  function takeIn(changing: Toolbox, instrument: string): void {
    // What is offline can't be checked, and stays as it was last found.
    const standing = misfits.filter(({ part }) => changing.whyOffline(part))
    try {
      changing.refresh()
      misfits = [...standing, ...checkNames(config, changing, workflows)]
    } catch (error) {
      const others = misfits.filter(({ part }) => part !== instrument)
      misfits = [...others, faultOf(instrument, messageOf(error))]
    }
    events.emit('change')
  }

  function faults(): Fault[] {
    const refused = [...connections.misconfigured].map((name) => {
      return faultOf(name, connections.offline.get(name) ?? '')
    })
    const unjoined = [...(toolbox?.unjoined ?? [])].map(([name, why]) => faultOf(name, why))
    return [...config.faults, ...refused, ...unjoined, ...misfits]
  }

  function faultOf(name: string, problem: string): Fault {
    const section = name in asObject(config.recorded.mcpServers) ? 'mcpServers' : 'instruments'
    const path = [section, name]
    const hasLine = problem.startsWith(`${config.file ?? 'The lab'}, line`)
    const message = hasLine ? problem : config.errorAt(path, problem).message
    return { path, ...partOf(name, config.recorded), message }
  }

  async function close(): Promise<void> {
    toolbox?.reader.close()
    await connections.close()
    await knowledge.close()
    notebook.close()
  }

  try {
    mkdirSync(dirname(database), { recursive: true })
    if (config.file && lab === '') notebook.merge(fileKey(config.file, database), lab)
    await connections.open()

    toolbox = new Toolbox({
      clock,
      instruments: connections.instruments,
      limits: config.limits,
      safeState: config.safeState,
      safeTexts: config.safeTexts,
      labTools: config.tools,
      assistantTools: [
        ...knowledge.tools,
        ...webTools(config.web),
        ...workspaceTools(config.workspace, database, privatePaths(config.file)),
      ],
      isReleased: (name) => releases.has(name),
      isConnecting: (name) => connections.connecting.has(name),
      whyOffline: (name) => connections.offline.get(name),
      whyOutOfUse: (name) =>
        faults().find(({ instruments }) => instruments.includes(name))?.message,
      whyUnsendable: (id) => misfits.find(({ safeValueOf }) => safeValueOf === id)?.message,
      positions: notebook.positionsOf(lab),
      calibrationsOf: (imager) => notebook.calibrationsOf(imagerKey(config, database, imager)),
    })
    misfits = checkNames(config, toolbox, workflows)
    return {
      instruments: connections.instruments,
      connections,
      releases,
      toolbox,
      knowledge,
      presets: notebook.presetsOf(lab),
      log,
      faults,
      refresh,
      events,
      close,
    }
  } catch (error) {
    await close()
    throw error
  }
}
