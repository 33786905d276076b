import { app, type BrowserWindow, dialog, type Event } from 'electron'
import type { Ending } from './ending.ts'
import type { Engine } from './engine.ts'
import { isUnderWay } from './follow-runs.ts'
import { stop } from './run-controls.ts'

/** Quitting, or closing the window, asks first if a run is under way, and closes the engine. */
export function guardQuit(engine: Engine, window: BrowserWindow, ending: Ending): void {
  let isAsking = false

  const askToQuit = async (event: Event) => {
    event.preventDefault()
    if (isAsking || ending.hasBegun()) return

    isAsking = true
    if (await prepareToQuit(engine, window)) ending.quit()
    isAsking = false
  }

  app.on('before-quit', askToQuit)
  window.on('close', askToQuit)
}

/** False if the operator would rather keep running. */
async function prepareToQuit(engine: Engine, window: BrowserWindow): Promise<boolean> {
  // Another process's engine goes on without this window.
  if (!engine.close) return true

  // An engine that can't even list its runs must not keep the operator from closing it.
  const { runs } = await engine.api.overview().catch(() => ({ runs: [] }))
  const titles = runs
    .filter((run) => isUnderWay(run) && run.parent === null)
    .map((run) => run.title)
  if (titles.length === 0) return mayLeaveUnsaved(engine, window)

  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: titles.length === 1 ? 'A run is under way.' : `${titles.length} runs are under way.`,
    detail: `${titles.join('\n')}\n\nQuitting stops every instrument. You can resume later.`,
    buttons: ['Keep Running', 'Stop and Quit'],
    defaultId: 0,
    cancelId: 0,
    noLink: true,
  })
  if (response !== 1) return false

  await stop(engine.api, window)
  return true
}

async function mayLeaveUnsaved({ api }: Engine, window: BrowserWindow): Promise<boolean> {
  const { pending } = await api.saving({}).catch(() => ({ pending: [] }))
  if (pending.length === 0) return true

  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: `Run ${pending[0]} is still being saved.`,
    detail: 'If you quit now, it is saved when Fiducial is next opened.',
    buttons: ['Keep Saving', 'Quit'],
    defaultId: 0,
    cancelId: 0,
    noLink: true,
  })
  return response === 1
}
