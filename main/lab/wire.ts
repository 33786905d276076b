import { dirname } from 'node:path'
import type { Preview } from '../../common/frames/preview.ts'
import type { JsonObject } from '../../common/json.ts'
import type { Assistant } from '../assistant/assistant.ts'
import { type LabWorkflow, repertoireOf, vet } from '../assistant/assisted-workflow.ts'
import { asideFor } from '../assistant/effects/ask-aside.ts'
import { skillBriefer } from '../assistant/knowledge/skills/skill-briefing.ts'
import type { FramePicture } from '../assistant/models/model.ts'
import { modelChooser } from '../assistant/models/model-choice.ts'
import { Approvals } from '../executor/approvals.ts'
import { Budgets } from '../executor/budgets.ts'
import { Executor } from '../executor/executor.ts'
import { Grants } from '../executor/grants.ts'
import type { Guard } from '../executor/guard/guard.ts'
import type { Store } from '../store/store.ts'
import { admit } from '../tasks/admit.ts'
import { startable } from '../tasks/declaration.ts'
import type { LiveEvent } from '../tasks/live-events.ts'
import type { Services } from '../tasks/services.ts'
import { TaskManager } from '../tasks/task-manager.ts'
import type { ConnectedLab } from './connect.ts'
import type { LabConfig } from './lab-config.ts'
import { dataFolder } from './locations.ts'

interface Parts {
  readonly config: LabConfig
  readonly lab: ConnectedLab
  readonly store: Store
  readonly guard: Guard
  readonly workflows: readonly LabWorkflow[]
  preview(frame: number): Promise<Preview>
  emit(event: LiveEvent): void
  isAttended(): boolean
}

/** Joins a connected lab and a database into a task manager. */
export function wire(parts: Parts): TaskManager {
  const { lab, store, guard, workflows, emit, isAttended } = parts
  const assistant = assistantOf(parts)
  const vetting = (name: string, input: JsonObject) => vet(assistant, services, name, input)

  const services: Services = {
    ...executorOf(parts),
    clock: store.clock,
    store,
    toolbox: lab.toolbox,
    guard,
    lab: settingsOf(parts),
    workflows: startable(workflows),
    admit: (name, input, folder) => admit(services, { name, input, folder }, vetting),
    isAttended,
    emit,
  }
  lab.knowledge.start((place, signal) => asideFor(assistant, store, place, signal))
  return new TaskManager(services, repertoireOf(assistant, workflows))
}

function executorOf({ config, lab: { toolbox }, store, guard, emit }: Parts) {
  const grants = new Grants(store, toolbox)
  const approvals = new Approvals(store, config.approval, grants)
  const budgets = new Budgets(config.budget, store, toolbox)

  const executor = new Executor({
    store,
    toolbox,
    approvals,
    grants,
    guard,
    budgets,
    maxStep: config.maxStep,
    readOnly: config.readOnly,
    onProgress: (call, fraction) => emit({ kind: 'progress', call, fraction }),
    onDelay: (run, text) => emit({ kind: 'delay', run, text }),
  })
  return { executor, approvals, grants, budgets }
}

function assistantOf({ config, lab: { knowledge }, workflows, preview }: Parts): Assistant {
  const chooseModel = modelChooser(config.models, config.keychain)

  return {
    workflows,
    model: chooseModel({}),
    chooseModel,
    budget: config.budget,
    delegation: config.delegation,
    skills: skillBriefer(knowledge.skills),
    listener: knowledge.listener,
    picture: async (frame) => pictureOf(frame, await preview(frame)),
  }
}

function settingsOf({ config, lab, store }: Parts): Services['lab'] {
  const { file, recorded, readOnly, safeAfterMs, maxStep } = config

  return {
    id: store.labId(recorded),
    // An instrument may connect after the lab has opened.
    get simulated() {
      return [...lab.instruments.values()].some(({ simulated }) => simulated)
    },
    folder: file ? dirname(file) : process.cwd(),
    settingsFolders: [...new Set([file ? dirname(file) : dataFolder(), dataFolder()])],
    readOnly,
    safeAfterMs,
    maxStep,
  }
}

function pictureOf(frame: number, { mediaType, bytes, caption }: Preview): FramePicture {
  const base64 = Buffer.from(bytes).toString('base64')
  return { mediaType, base64, caption: `Frame ${frame}. ${caption}` }
}
