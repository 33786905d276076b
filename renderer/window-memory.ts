/** A reload keeps what was typed and the run on screen. A new window gets what was last typed. */
import { type Draft, hasMessage, useDraft } from './composer/draft.ts'
import { useEngine } from './engine/state.ts'
import { showRun, useScreen } from './screen.ts'

const KEY = 'window'

type Memory = { readonly database?: string; readonly run: number | null; readonly draft: Draft }

/** Call it after `followRuns`, whose choice of a first run it may overrule. */
export function rememberWindow(): void {
  const stopWaiting = useEngine.subscribe(({ lab }) => {
    if (!lab) return

    stopWaiting()
    restore(lab.database)
    save(sessionStorage)
    useDraft.subscribe(() => save(sessionStorage, localStorage))
    useScreen.subscribe(() => {
      save(sessionStorage, ...(isWriting(useDraft.getState()) ? [localStorage] : []))
    })
  })
}

function restore(database: string): void {
  const own = sessionStorage.getItem(KEY)
  const memory: Memory | null = JSON.parse(own ?? localStorage.getItem(KEY) ?? 'null')
  if (!memory) return

  const { run, draft } = memory
  const { runs } = useEngine.getState().rows
  const hasSameIds = memory.database === database && (run === null || runs.has(run))
  useDraft.setState(hasSameIds ? draft : { ...draft, frames: [], fields: {} })

  // A run that a crash cut short comes first, unless the draft would then go astray.
  const isAfterCrash = runs.get(useScreen.getState().run ?? 0)?.status === 'interrupted'
  const wasWatching = own !== null && run !== null && !isAfterCrash
  if (hasSameIds && (isWriting(draft) || wasWatching)) showRun(run)
}

function isWriting(draft: Draft): boolean {
  return hasMessage(draft) || Object.values(draft.fields).some(Boolean)
}

function save(...storages: Storage[]): void {
  const database = useEngine.getState().lab?.database
  const memory: Memory = { database, run: useScreen.getState().run, draft: useDraft.getState() }

  for (const storage of storages) {
    try {
      storage.setItem(KEY, JSON.stringify(memory))
    } catch {
      // A paste of megabytes doesn't fit, and the older draft mustn't come back in its place.
      storage.removeItem(KEY)
    }
  }
}
