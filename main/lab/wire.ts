import { dirname } from 'node:path'
import { messageOf } from '../../common/errors.ts'
import type { Preview } from '../../common/frames/preview.ts'
import { asideFor } from '../assistant/effects/ask-aside.ts'
import { skillBriefer } from '../assistant/knowledge/skills/skill-briefing.ts'
import type { FramePicture } from '../assistant/models/model.ts'
import { modelChooser } from '../assistant/models/model-choice.ts'
import { Approvals } from '../executor/approvals.ts'
import { Budgets } from '../executor/budgets.ts'
import { NotSent } from '../executor/call-request.ts'
import { Executor } from '../executor/executor.ts'
import { Grants } from '../executor/grants.ts'
import type { Guard } from '../executor/guard/guard.ts'
import type { Store } from '../store/store.ts'
import type { LiveEvent } from '../tasks/live-events.ts'
import { TaskManager } from '../tasks/task-manager.ts'
import type { Workflow } from '../tasks/workflow.ts'
import type { ConnectedLab } from './connect.ts'
import type { LabConfig } from './lab-config.ts'
import { dataFolder } from './locations.ts'

interface Parts {
  readonly config: LabConfig
  readonly lab: ConnectedLab
  readonly store: Store
  readonly guard: Guard
  readonly workflows: readonly Workflow[]
  preview(frame: number): Promise<Preview>
  emit(event: LiveEvent): void
  isAttended(): boolean
}

/** Joins a connected lab and a database into a task manager. */
export function wire(parts: Parts): TaskManager {
  const { config, lab, store, guard, workflows, preview, emit, isAttended } = parts
  const { toolbox, instruments } = lab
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
    beforeAct: () => armOrRefuse(tasks),
    onLimitBroken: (reason) => void tasks.stop(reason),
  })

  const chooseModel = modelChooser(config.models, config.keychain)
  const services = {
    store,
    toolbox,
    executor,
    approvals,
    grants,
    budgets,
    guard,
    workflows,
    emit,
    isAttended,
    model: chooseModel({}),
    chooseModel,
    modelBudget: config.budget,
    delegation: config.delegation,
    skills: skillBriefer(lab.knowledge.skills),
    listener: lab.knowledge.listener,
    picture: async (frame: number) => pictureOf(frame, await preview(frame)),
    lab: {
      id: store.labId(config.recorded),
      simulated: [...instruments.values()].some(({ simulated }) => simulated),
      folder: config.file ? dirname(config.file) : process.cwd(),
      settingsFolders: [
        ...new Set([config.file ? dirname(config.file) : dataFolder(), dataFolder()]),
      ],
      readOnly: config.readOnly,
      safeAfterMs: config.safeAfterMs,
      maxStep: config.maxStep,
    },
  }
  lab.knowledge.start((place, signal) => asideFor(services, place, signal))
  const tasks: TaskManager = new TaskManager(services)
  return tasks
}

function armOrRefuse(tasks: TaskManager): void {
  try {
    tasks.leftAlone.arm()
  } catch (error) {
    throw new NotSent('refused', `The watchdog can't be armed: ${messageOf(error)}`)
  }
}

function pictureOf(frame: number, { mediaType, bytes, caption }: Preview): FramePicture {
  const base64 = Buffer.from(bytes).toString('base64')
  return { mediaType, base64, caption: `Frame ${frame}. ${caption}` }
}
