import { type BrowserWindow, Notification, shell } from 'electron'
import type { RunNews } from './follow-runs.ts'
import { bringForward } from './window.ts'

/** Calls an operator who is looking elsewhere, when a run asks, alerts or fails. */
export function operatorNotifier(window: BrowserWindow): (news: RunNews) => void {
  // Electron drops the click handler of a notification that is no longer referred to.
  const shown = new Map<string, Notification>()

  const show = (key: string, title: string, text: string) => {
    if (window.isDestroyed() || window.isFocused()) return

    window.flashFrame(true)
    if (!Notification.isSupported()) return callAloud(title, 'this desktop has none')

    const notification = new Notification({ title, body: asPlainText(text) })
    notification.on('click', () => bringForward(window))
    notification.on('failed', (_event, reason) => callAloud(title, reason))
    notification.show()
    shown.set(key, notification)
  }

  const withdraw = (key: string) => {
    shown.get(key)?.close()
    shown.delete(key)
  }

  window.on('focus', () => window.flashFrame(false))

  return ({ questions, alerts, failed, isFirst }) => {
    if (isFirst) for (const key of shown.keys()) withdraw(key)

    for (const { id, status, text } of questions) {
      const key = `question ${id}`
      if (status !== 'open') withdraw(key)
      else if (!shown.has(key)) show(key, 'A run needs you', text)
    }

    for (const { run, text } of alerts) {
      withdraw(`alert ${run}`)
      show(`alert ${run}`, `Run ${run}`, text)
    }

    for (const { id, parent, title, error } of failed) {
      if (parent === null) {
        show(`run ${id}`, 'A run has failed', error ? `${title}: ${error}` : title)
      }
    }
  }
}

/** macOS shows none for an unsigned app, such as the Electron that the `fiducial` command starts. */
function callAloud(title: string, reason: string): void {
  shell.beep()
  console.error(`${title}. No notification could be shown (${reason}).`)
}

/** Linux desktops read markup in a notification's body, and this text may be a model's. */
function asPlainText(text: string): string {
  if (process.platform !== 'linux') return text
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}
