import { implement, ORPCError } from '@orpc/server'
import { InputError, messageOf } from '../../common/errors.ts'
import { ENDED_BY_OPERATOR } from '../../common/text/live-text.ts'
import { chat } from '../assistant/conversation/chat.ts'
import { TypedMessage } from '../assistant/conversation/message-text.ts'
import { draftSkill } from '../assistant/knowledge/skills/draft-skill.ts'
import { parseInput } from '../executor/parse-input.ts'
import type { Engine } from '../lab/engine.ts'
import { overviewOf } from '../store/feed.ts'
import { framesAt, latestIndexed, seriesAround } from '../store/frame-index.ts'
import { mapRowsOf } from '../store/map-rows.ts'
import { frameIdsByHand, landmarksOf, outlineOf, takenFrameIdsOf } from '../store/outline.ts'
import { pagesOf } from '../store/pages.ts'
import { routineOf } from '../store/routine.ts'
import { wholeRecord } from '../store/rows.ts'
import { findMentions } from '../store/search.ts'
import { packedPointsOf, rowsOf } from '../store/steps.ts'
import { addRemark, nameCheckpoint } from '../tasks/annotate.ts'
import { costOf } from '../tasks/estimate.ts'
import { originOf } from '../tasks/origin.ts'
import { modelFitter } from '../workflows/fitted-model.ts'
import { accessTo } from './a2a/serve-agent.ts'
import { contract, type McpAccess } from './contract.ts'
import type { EngineSlot } from './engine-slot.ts'
import { resolved, serveExport, suggestPlace } from './exports.ts'
import { type Setup, setupRoutes } from './setup/setup.ts'
import { packed, spectrumRows } from './spectra.ts'

/** What only an engine that is being served has. */
export interface Served {
  readonly mcp: McpAccess
  readonly viewOnly: {
    readonly addresses: readonly string[]
    open(host: string, port: number): Promise<readonly string[]>
    close(): Promise<void>
  }
  readonly slot: EngineSlot
  readonly setup: Setup | undefined
}

/** Long enough to find that no document has changed. */
const STATUS_WAIT_MS = 500

/** Only a token's holder reaches these routes, so every error may say what it is. */
const api = implement(contract).use(async ({ next }) => {
  try {
    return await next()
  } catch (error) {
    if (error instanceof ORPCError) throw error
    const code = error instanceof InputError ? 'BAD_REQUEST' : 'INTERNAL_SERVER_ERROR'
    throw new ORPCError(code, { message: messageOf(error), cause: error })
  }
})

export function createRouter(engine: Engine, served?: Served) {
  const { store } = engine
  const { audience } = engine.tasks
  const fitModel = modelFitter(store)

  return api.router({
    lab: api.lab.handler(() => engine.description),
    ports: api.ports.handler(() => engine.ports()),
    reconnect: api.reconnect.handler(({ input }) => engine.reconnect(input.instrument)),
    handover: handoverRoutes(engine),
    overview: api.overview.handler(() => overviewOf(store)),
    mentions: api.mentions.handler(({ input, signal }) => findMentions(store, input.words, signal)),
    frame: api.frame.handler(({ input }) => store.frames.get(input.id)),
    spectrum: api.spectrum.handler(({ input }) => packed(store.spectra.load(input.id))),
    spectrumRows: api.spectrumRows.handler(({ input }) => spectrumRows(store.spectra, input)),
    mapRows: api.mapRows.handler(({ input }) => mapRowsOf(store, input.run)),
    trace: api.trace.handler(async ({ input, signal }) => {
      const { followBars } = await import('../export/traces/bars.ts')
      return followBars(store, store.runs.get(input.run), signal)
    }),
    positions: api.positions.handler(() => engine.positions()),
    origin: api.origin.handler(({ input }) => originOf(engine.tasks.active.services, input.run)),
    fittedModel: api.fittedModel.handler(({ input }) => fitModel(input.run)),
    events: api.events.handler(({ input, signal }) => {
      if (input.console) return engine.events(input.after, 'console', signal)
      return (served?.slot ?? engine).events(
        input.after,
        input.attends ? 'command' : 'program',
        signal,
      )
    }),
    consoles: api.consoles.handler(() => engine.consoles),
    a2a: api.a2a.handler(() => accessTo(engine)),
    mcp: api.mcp.handler(() => served?.mcp ?? null),
    canOperate: api.canOperate.handler(() => true),
    live: {
      end: api.live.end.handler(() => engine.tasks.endLiveView(ENDED_BY_OPERATOR)),
      leave: api.live.leave.handler(({ input }) => audience.leave(input.window, input.why)),
    },
    memory: memoryRoutes(engine),
    skills: skillRoutes(engine),
    presets: presetRoutes(engine),
    viewOnly: {
      addresses: api.viewOnly.addresses.handler(() => served?.viewOnly.addresses ?? []),
      open: api.viewOnly.open.handler(
        ({ input }) => served?.viewOnly.open(input.host, input.port) ?? [],
      ),
      close: api.viewOnly.close.handler(() => served?.viewOnly.close()),
    },
    setup: setupRoutes(served?.setup),
    ...recordRoutes(engine),
    ...runRoutes(engine),
  })
}

/** The ways to read one run. */
function recordRoutes({ store }: Engine) {
  function frameIdsFor({ run, withAids }: { run?: number; withAids: boolean }) {
    return run === undefined ? frameIdsByHand(store) : takenFrameIdsOf(store, run, withAids)
  }

  return {
    record: api.record.handler(({ input }) => wholeRecord(pagesOf(store, input.run))),
    pages: api.pages.handler(({ input }) => pagesOf(store, store.runs.get(input.run).id)),
    outline: api.outline.handler(({ input }) => outlineOf(store, input.run)),
    rows: api.rows.handler(({ input: { run, kinds, ...steps } }) => {
      return rowsOf(store, store.runs.get(run).id, kinds, steps)
    }),
    routine: api.routine.handler(({ input: { run, ...steps } }) => routineOf(store, run, steps)),
    points: api.points.handler(async ({ input: { run, ...steps } }) => {
      return new Blob(await packedPointsOf(store, run, steps), { type: 'application/octet-stream' })
    }),
    landmarks: api.landmarks.handler(({ input }) => landmarksOf(store, input.run)),
    frameIds: api.frameIds.handler(({ input }) => frameIdsFor(input)),
    packedFrameIds: api.packedFrameIds.handler(async ({ input }) => {
      return new Blob([Uint32Array.from(await frameIdsFor(input))])
    }),
    latestIndexed: api.latestIndexed.handler(({ input }) => latestIndexed(store, input.run)),
    seriesAround: api.seriesAround.handler(({ input }) => seriesAround(store, input.id)),
    framesAt: api.framesAt.handler(({ input: { indices, ...set } }) => {
      const ids = framesAt(store, set, indices).filter((id) => id !== null)
      return { ids, frame: ids[0] === undefined ? undefined : store.frames.get(ids[0]) }
    }),
  }
}

/** What the operator does with runs. */
function runRoutes({ store, tasks, autoExport }: Engine) {
  return {
    estimate: api.estimate.handler(({ input: { workflow, input, folder } }) => {
      return costOf(tasks.active.services, workflow, input ?? {}, folder)
    }),
    start: api.start.handler(async ({ input: { workflow, input, folder, queue, saveTo } }) => {
      const start = () => tasks[queue ? 'lineUp' : 'start'](workflow, input, folder)
      if (!saveTo) return start()

      const stops = tasks.halting.stops
      const { bytes } = await costOf(tasks.active.services, workflow, input ?? {}, folder)
      return autoExport.startWith(resolved(store.file, saveTo), bytes ?? 0, () => {
        tasks.checkNotStopped(workflow, stops)
        return start()
      })
    }),
    queue: {
      state: api.queue.state.handler(() => {
        return { first: tasks.queue.head?.id ?? null, heldBecause: tasks.queue.heldBecause }
      }),
      start: api.queue.start.handler(() => tasks.queue.start()),
      hold: api.queue.hold.handler(() => tasks.queue.hold('Hold was pressed.')),
      move: api.queue.move.handler(({ input }) => tasks.queue.move(input.run, input.before)),
    },
    remark: api.remark.handler(({ input }) => addRemark(store, input.run, input.text)),
    nameCheckpoint: api.nameCheckpoint.handler(({ input }) => {
      return nameCheckpoint(store, input.checkpoint, input.name)
    }),
    call: api.call.handler(({ input }) => tasks.call(input.tool, input.input, input.folder)),
    send: api.send.handler(({ input: { run, text, frames } }) => {
      const typed = parseInput(chat.name, TypedMessage, { message: text, frames })
      return run === undefined ? tasks.start(chat.name, typed) : tasks.send(run, text, frames)
    }),
    resume: api.resume.handler(({ input: { run, from } }) => {
      return from === undefined ? tasks.resume(run) : tasks.branch(from, run)
    }),
    answer: api.answer.handler(({ input }) =>
      tasks.answer(input.question, input.answer, input.seen),
    ),
    withdraw: api.withdraw.handler(({ input }) => tasks.withdraw(input.grant)),
    pause: api.pause.handler(({ input }) => tasks.halting.pause(input.run)),
    amend: api.amend.handler(({ input }) => tasks.amend(input.run, input.change)),
    cancel: api.cancel.handler(({ input }) => tasks.cancel(input.run)),
    exportPlace: api.exportPlace.handler(({ input }) => suggestPlace(store, input.run)),
    export: api.export.handler(({ input }) => serveExport(store.file, input.run, input)),
    saving: api.saving.handler(({ input: { run } }) => {
      return { pending: autoExport.pending, saved: (run && autoExport.savedOf(run)) || null }
    }),
    unsafe: api.unsafe.handler(() => tasks.unconfirmed()),
    stops: api.stops.handler(() => tasks.halting.stops),
    stop: api.stop.handler(async ({ input }) => ({ problems: await tasks.stop(input?.reason) })),
  }
}

function handoverRoutes({ handover }: Engine) {
  return {
    plan: api.handover.plan.handler(({ input }) => handover.plan(input.instrument)),
    release: api.handover.release.handler(({ input }) =>
      handover.release(input.instrument, input.asIs),
    ),
    takeBack: api.handover.takeBack.handler(({ input }) => handover.takeBack(input.instrument)),
  }
}

function presetRoutes({ presets }: Engine) {
  return {
    list: api.presets.list.handler(({ input }) => presets.of(input.workflow)),
    save: api.presets.save.handler(({ input }) =>
      presets.save(input.workflow, input.name, input.input),
    ),
    delete: api.presets.delete.handler(({ input }) => presets.delete(input.workflow, input.name)),
  }
}

function memoryRoutes({ knowledge: { memory, library } }: Engine) {
  return {
    list: api.memory.list.handler(({ input }) => memory.list(input.query, input.count)),
    edit: api.memory.edit.handler(({ input }) => memory.edit(input.id, input.text)),
    restore: api.memory.restore.handler(({ input }) => memory.restore(input.id)),
    delete: api.memory.delete.handler(({ input }) => memory.delete(input.id)),
    adopt: api.memory.adopt.handler(({ input }) => memory.adopt(input.namespace)),
    documents: api.memory.documents.handler(() => library?.status(STATUS_WAIT_MS) ?? null),
  }
}

function skillRoutes({ store, knowledge: { skills } }: Engine) {
  return {
    list: api.skills.list.handler(async () => ({
      ...(await skills.find()),
      folder: skills.places.user,
    })),
    draft: api.skills.draft.handler(({ input }) => draftSkill(store, input.run)),
    save: api.skills.save.handler(({ input }) => skills.save(input.text)),
  }
}
