import type { BrowserWindow, MenuItemConstructorOptions } from 'electron'
import type { Api } from 'fiducial'
import { pause, stop } from './run-controls.ts'

/** Stop and Pause go straight to the engine. Their keys are only shown here: `catchKeys` has them first. */
export function menuTemplate(api: Api, window: BrowserWindow): MenuItemConstructorOptions[] {
  return [
    { role: process.platform === 'darwin' ? 'appMenu' : 'fileMenu' },
    { role: 'editMenu' },
    {
      label: 'Run',
      submenu: [
        { label: 'Stop', accelerator: 'CommandOrControl+.', click: () => stop(api, window) },
        { label: 'Pause', accelerator: 'F8', click: () => pause(api, window) },
      ],
    },
    { role: 'viewMenu' },
    { role: 'windowMenu' },
  ]
}
