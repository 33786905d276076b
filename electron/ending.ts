import { app, type BrowserWindow, dialog, type Event, powerMonitor } from 'electron'
import type { Engine } from './engine.ts'

/** The ways in which the app ends. Whichever comes first is carried out, and none asks anything. */
export type Ending = {
  /** Closes the engine, which stops whatever is running and sends the safe state. */
  quit(): void
  /** Presses Stop first, which halts every instrument even if nothing is running. */
  stopAndQuit(): void
  /** The same, also for another process's engine, which is about to be ended too. */
  endSession(): void
  /** Presses Stop and closes the engine. Only then does it tell the operator. */
  fail(error: unknown): void
  hasBegun(): boolean
}

type Stops = 'nothing' | 'own-engine' | 'any-engine'

const EXIT_UNSAFE = 4
const NOTHING_AMISS = { problems: [], unsafe: [] }

/** `onBoxShown` comes before the error box, which blocks the process until it is dismissed. */
export function createEnding(connecting: Promise<Engine>, onBoxShown: () => void): Ending {
  const failures: unknown[] = []
  let hasBegun = false

  async function end(stops: Stops): Promise<void> {
    if (hasBegun) return
    hasBegun = true

    const engine = await connecting.catch(() => undefined)
    const { problems, unsafe } = engine ? await shutDown(engine, stops) : NOTHING_AMISS
    const all = [...new Set([...problems, ...unsafe])]
    for (const problem of all) console.error(problem)
    if (failures.length + unsafe.length === 0) return app.exit(all.length > 0 ? 1 : 0)

    onBoxShown()
    if (unsafe.length === 0) return tellAndExit(failures[0], all)

    dialog.showErrorBox('The lab is not safe', [...failures.map(messageOf), ...all].join('\n\n'))
    app.exit(EXIT_UNSAFE)
  }

  return {
    quit: () => void end('nothing'),
    stopAndQuit: () => void end('own-engine'),
    endSession: () => void end('any-engine'),
    fail(error) {
      failures.push(error)
      void end('own-engine')
    },
    hasBegun: () => hasBegun,
  }
}

/**
 * What ends the app from outside is a Stop, since nobody may be there to answer a question. This
 * must come once the app is ready: until then Electron would put its own signal handlers over these.
 */
export function watchProcess(ending: Ending): void {
  // Electron's own answer is a box that blocks the engine for the first, and a warning for the second.
  process.on('uncaughtException', ending.fail)
  process.on('unhandledRejection', ending.fail)

  // Electron's own would quit, which asks. They stay in place, so that a second can't cut Stop short.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, ending.stopAndQuit)
}

/** At a log-off or a shutdown no `before-quit` need come. The system is asked to wait for the exit. */
export function watchSession(ending: Ending, window?: BrowserWindow): void {
  const delayAndStop = (event?: Event) => {
    event?.preventDefault()
    ending.endSession()
  }

  window?.on('query-session-end', delayAndStop)
  window?.on('session-end', ending.endSession)
  powerMonitor.on('shutdown', delayAndStop)
}

/** Never rejects. Resolves with what could not be stopped or closed, and what is not safe. */
async function shutDown({ api, close }: Engine, stops: Stops) {
  const reason = 'The app was closed.'
  const problems: string[] = []
  const note = (error: unknown) => void problems.push(messageOf(error))

  if (stops === 'any-engine' || (stops === 'own-engine' && close)) {
    await api.stop({ reason }).then((stopped) => problems.push(...stopped.problems), note)
  }
  const unsafe = await close?.({ safeBecause: reason }).catch(note)
  return { problems, unsafe: unsafe ?? [] }
}

function tellAndExit(error: unknown, problems: readonly string[]): void {
  const isBadInput = error instanceof Error && error.name === 'InputError'
  const title = isBadInput ? "Fiducial can't open this lab" : "Fiducial can't go on"

  console.error(isBadInput ? messageOf(error) : error)
  dialog.showErrorBox(title, [messageOf(error), ...problems].join('\n\n'))
  app.exit(isBadInput ? 2 : 1)
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
