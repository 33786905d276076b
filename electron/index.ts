import { app, Menu, powerSaveBlocker } from 'electron'
import { createEnding, type Ending, watchProcess, watchSession } from './ending.ts'
import { connectEngine, type Engine } from './engine.ts'
import { followRuns, type RunNews } from './follow-runs.ts'
import { claimInstance, readLabChoice } from './instance.ts'
import { linkToLauncher } from './launcher.ts'
import { menuTemplate } from './menu.ts'
import { isDeniedSandbox, offerBrowser } from './no-sandbox.ts'
import { operatorNotifier } from './notifications.ts'
import { guardQuit } from './quit.ts'
import { catchKeys } from './run-controls.ts'
import { upgradeWindow } from './upgrade-window.ts'
import { bringForward, createWindow } from './window.ts'

const ENGINE_GONE = 'The engine that this window was showing has ended. Open Fiducial again.'

const launcher = linkToLauncher()
const choice = readLabChoice(process.argv)

if (claimInstance(choice)) {
  if (!isDeniedSandbox()) app.enableSandbox()
  // Not awaited: Electron becomes ready only after this module has finished loading.
  void app.whenReady().then(start)
} else {
  app.quit()
}

function start(): void {
  const upgrade = upgradeWindow()
  const connecting = connectEngine(choice, (progress) => {
    // No instrument is connected yet, and an upgrade may be cut short at any moment.
    if (ending.hasBegun()) app.exit(0)
    else if (!isDeniedSandbox()) upgrade.show(progress)
  })
  const ending = createEnding(connecting, launcher.reportStarted)

  watchProcess(ending)
  launcher.onStop(ending.quit)
  connecting
    .then((engine) => ending.hasBegun() || show(engine, ending))
    .then(upgrade.close, ending.fail)
}

function show(engine: Engine, ending: Ending): void {
  if (isDeniedSandbox()) {
    follow(engine, ending)
    watchSession(ending)
    offerBrowser(engine.address, ending).catch(ending.fail)
    return
  }

  const window = createWindow(engine.address)

  Menu.setApplicationMenu(Menu.buildFromTemplate(menuTemplate(engine.api, window)))
  catchKeys(engine.api, window)
  app.on('second-instance', () => bringForward(window))

  guardQuit(engine, window, ending)
  watchSession(ending, window)
  follow(engine, ending, operatorNotifier(window))

  // A reload or a quit during the first load rejects it, and is no failure.
  window.webContents.once('did-finish-load', launcher.reportStarted)
  window.loadURL(engine.address).catch(console.error)
}

function follow(engine: Engine, ending: Ending, notify?: (news: RunNews) => void): void {
  const blockSleep = sleepBlocker()

  followRuns(engine.api, (news) => {
    blockSleep(news.underWay.length > 0)
    notify?.(news)
  }).catch((error: unknown) => {
    if (!ending.hasBegun()) ending.fail(engine.close ? error : new Error(ENGINE_GONE))
  })
}

/** A switch that keeps the computer awake. The screen may still turn off. */
function sleepBlocker(): (block: boolean) => void {
  let blocker: number | undefined

  return (block) => {
    if (block) {
      blocker ??= powerSaveBlocker.start('prevent-app-suspension')
    } else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker)
      blocker = undefined
    }
  }
}
