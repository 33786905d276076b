import { type BrowserWindow, dialog, type Input } from 'electron'
import type { Api } from 'fiducial'

/** Resolves once all has stopped, or the operator has read what hasn't. */
export async function stop(api: Api, window: BrowserWindow): Promise<void> {
  const { problems } = await api.stop().catch((error) => ({ problems: [String(error)] }))
  if (problems.length > 0) await warn(window, 'Not everything was stopped.', problems.join('\n'))
}

export async function pause(api: Api, window: BrowserWindow): Promise<void> {
  await api.pause({}).catch((error) => warn(window, 'Nothing was paused.', String(error)))
}

/** A menu's shortcut acts only once the page has let the key pass, which a hung page never does. */
export function catchKeys(api: Api, window: BrowserWindow): void {
  window.webContents.on('before-input-event', (event, input) => {
    const control = input.type === 'keyDown' ? controlFor(input) : undefined
    if (!control) return

    event.preventDefault()
    if (!input.isAutoRepeat) void control(api, window)
  })
}

function controlFor({ key, code, control, meta, alt, shift }: Input) {
  // A layout with another script has a letter there. A Latin letter would be another shortcut.
  const isPeriod = key === '.' || (code === 'Period' && /^(?!\p{sc=Latin})\p{L}$/u.test(key))
  if (isPeriod && (control || meta) && !alt) return stop

  return key === 'F8' && !(control || meta || alt || shift) ? pause : undefined
}

function warn(window: BrowserWindow, message: string, detail: string) {
  return dialog.showMessageBox(window, { type: 'error', message, detail })
}
