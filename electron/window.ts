import { join } from 'node:path'
import { app, BrowserWindow, type BrowserWindowConstructorOptions, nativeTheme } from 'electron'
import { confine } from './confine.ts'
import { PACKAGE_FOLDER } from './package-folder.ts'

/** As in electron-builder.yml, from which the installer gives it to the app's shortcut. */
const APP_ID = 'org.fiducial.desktop'

/** A window that can show the console at `address`, and nothing else. */
export function createWindow(address: string): BrowserWindow {
  const window = createPlainWindow({ width: 1440, height: 900, minWidth: 960, minHeight: 600 })
  confine(window.webContents, new URL(address).origin)

  // The console keeps nothing of its own, so a reload loses nothing and brings Stop back.
  window.webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'crashed' || reason === 'oom' || reason === 'killed') window.reload()
  })

  return window
}

/** A sandboxed window with no page yet. */
export function createPlainWindow(shape: BrowserWindowConstructorOptions): BrowserWindow {
  // Windows shows notifications only for a known id. An app with no installer has its path as one.
  if (process.platform === 'win32')
    app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath)

  return new BrowserWindow({
    title: 'Fiducial',
    icon: join(PACKAGE_FOLDER, 'resources', 'icon.png'),
    ...shape,
    // No white flash in a dark room.
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0c0e12' : '#f1f2f5',
    webPreferences: {
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      webviewTag: false,
      // The spelling checker downloads its dictionaries.
      spellcheck: false,
    },
  })
}

export function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore()
  window.show()
}
