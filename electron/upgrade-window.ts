import { app, type BrowserWindow } from 'electron'
import type { UpgradeProgress } from 'fiducial'
import { createPlainWindow } from './window.ts'

const PAGE = `<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Fiducial</title>
<body style="color-scheme: light dark; color: CanvasText; margin: 24px; font: 14px system-ui">
<p role="status">Upgrading the experiment to the new format.</p>
<progress style="width: 100%"></progress>
<p style="opacity: 0.7">This happens once. If you quit, nothing is lost, and it begins again next time.</p>`

/** Stands in for the console while an experiment is upgraded, which may take minutes. */
export function upgradeWindow() {
  let window: BrowserWindow | undefined

  function open(): BrowserWindow {
    const opened = createPlainWindow({ width: 560, height: 180, autoHideMenuBar: true })
    opened.on('close', () => app.exit(0))
    opened.loadURL(`data:text/html,${encodeURIComponent(PAGE)}`).catch(console.error)
    return opened
  }

  return {
    show({ text, fraction }: UpgradeProgress): void {
      window ??= open()
      window.setProgressBar(fraction)

      const update = `document.querySelector('p').textContent = ${JSON.stringify(text)}
        document.querySelector('progress').value = ${fraction}`
      window.webContents.executeJavaScript(update).catch(() => {})
    },

    /** Comes after the console's window is made, since the app quits with its last window. */
    close: () => window?.destroy(),
  }
}
