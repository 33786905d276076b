/** What ends the app from outside. Each is a Stop, since nobody may be there to answer a question. */
import { type BrowserWindow, type Event, powerMonitor } from 'electron'
import type { Ending } from './ending.ts'

/** Must come once the app is ready: until then Electron would put its own signal handlers over these. */
export function watchProcess(ending: Ending): void {
  // Electron's own answer is a box that blocks the engine for the first, and a warning for the second.
  process.on('uncaughtException', ending.fail)
  process.on('unhandledRejection', ending.fail)

  // Electron's own would quit, which asks. They stay in place, so that a second can't cut Stop short.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, ending.stopAndQuit)
}

/** At a log-off or a shutdown no `before-quit` need come. The system is asked to wait for the exit. */
export function watchSession(ending: Ending, window: BrowserWindow): void {
  const delayAndStop = (event?: Event) => {
    event?.preventDefault()
    ending.endSession()
  }

  window.on('query-session-end', delayAndStop)
  window.on('session-end', ending.endSession)
  powerMonitor.on('shutdown', delayAndStop)
}
