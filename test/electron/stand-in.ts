/**
 * Takes the place of the `electron` module. It reports what the app does to the parent process,
 * and does what the parent asks of it, as an operator or a page would.
 */
import { EventEmitter } from 'node:events'

const report = (name, detail = null) => process.send({ name, detail })

/** Emits an event that can be prevented, and tells whether it was. */
function isPrevented(emitter, name, fields, ...more) {
  let prevented = false
  const preventDefault = () => {
    prevented = true
  }
  emitter.emit(name, { ...fields, preventDefault }, ...more)
  return prevented
}

const ready = Promise.withResolvers()
const state = { userData: process.env.STAND_IN_PROFILE, focused: false, notifications: [] }

export const becomeReady = ready.resolve

export const app = Object.assign(new EventEmitter(), {
  whenReady: () => ready.promise,
  getPath: () => state.userData,
  setPath: (_name, path) => Object.assign(state, { userData: path }),
  enableSandbox: () => report('enableSandbox'),
  setAppUserModelId: () => {},
  requestSingleInstanceLock() {
    report('lock', state.userData)
    return !process.env.STAND_IN_IS_SECOND
  },
  quit: () => isPrevented(app, 'before-quit') || app.exit(0),
  exit: (code) => process.send({ name: 'exit' }, () => process.exit(code)),
})

export class BrowserWindow extends EventEmitter {
  webContents = Object.assign(new EventEmitter(), {
    executeJavaScript: async (source) => report('script', source),
    setWindowOpenHandler: (onOpen) => Object.assign(state, { onOpen }),
    session: {
      setPermissionRequestHandler: (onRequest) => Object.assign(state, { onRequest }),
      setPermissionCheckHandler: (onCheck) => Object.assign(state, { onCheck }),
    },
  })

  constructor(options) {
    super()
    state.window = this
    report('window', options)
  }

  async loadURL(url) {
    report('load', url)
    setImmediate(() => this.webContents.emit('did-finish-load'))
  }

  isFocused = () => state.focused
  isDestroyed = () => false
  isMinimized = () => false
  flashFrame = () => {}
  setProgressBar = (fraction) => report('progress', fraction)
  destroy = () => report('destroyed')
  show = () => report('show')
  reload = () => report('reload')
}

export class Notification extends EventEmitter {
  static isSupported = () => true

  constructor(options) {
    super()
    this.options = options
    state.notifications.push(this)
  }

  show = () => report('notification', this.options)
  close = () => report('notification closed', this.options)
}

export const Menu = {
  buildFromTemplate: (template) => template,
  setApplicationMenu(menu) {
    state.menu = menu
    report('menu', menu)
  },
}

export const dialog = {
  showErrorBox(title, content) {
    report('error box', { title, content })
    // The real one blocks the process until it is dismissed.
    if (process.env.STAND_IN_BLOCKS) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)
  },
  showMessageBox(window, options = window) {
    report('message box', options)
    return new Promise((resolve) => {
      state.press = (label) => resolve({ response: options.buttons.indexOf(label) })
    })
  },
}

export const powerSaveBlocker = {
  start(type) {
    report('sleep', type)
    return 0
  },
  stop: (id) => report('sleep', id === 0 ? 'allowed' : 'unknown blocker'),
}

export const powerMonitor = new EventEmitter()

export const shell = {
  openExternal: async (url) => report('external', url),
  beep: () => report('beep'),
}

export const clipboard = { writeText: async (text) => report('clipboard', text) }

/** Reverses the bytes, which is enough to tell what was encrypted from what wasn't. */
export const safeStorage = {
  getSelectedStorageBackend: () => process.env.STAND_IN_KEYRING ?? 'gnome_libsecret',
  isAsyncEncryptionAvailable: async () => true,
  encryptStringAsync: async (text) => Buffer.from(`${text}11v`).reverse(),
  decryptStringAsync: async (bytes) => ({ result: `${bytes.reverse()}`.slice(0, -3) }),
}

export const nativeTheme = { shouldUseDarkColors: true }

const actions = {
  quit: () => app.quit(),
  closeWindow: () => isPrevented(state.window, 'close'),
  press: (label) => state.press(label),
  focus: () => Object.assign(state, { focused: true }).focused,
  secondInstance: () => app.emit('second-instance'),
  crashPage: () => state.window.webContents.emit('render-process-gone', {}, { reason: 'crashed' }),
  clickNotification: () => state.notifications.at(-1).emit('click'),
  failNotification: (reason) => state.notifications.at(-1).emit('failed', {}, reason),
  clickMenu: (label) =>
    state.menu
      .flatMap((item) => item.submenu ?? [])
      .find((item) => item.label === label)
      .click(),
  isPrevented: (name, fields) => isPrevented(state.window.webContents, name, fields),
  pressKey: (input) =>
    isPrevented(state.window.webContents, 'before-input-event', {}, { type: 'keyDown', ...input }),
  endSession: (name) => isPrevented(name === 'shutdown' ? powerMonitor : state.window, name),
  throwFromTimer: () =>
    void setTimeout(() => {
      throw new Error('A driver slipped')
    }),
  rejectUnheard: () => void Promise.reject(new Error('A driver slipped')),
  openPopup: (url) => state.onOpen({ url }),
  checkPermission: (name) => state.onCheck(null, name),
  requestPermission: (name) => new Promise((resolve) => state.onRequest(null, name, resolve)),
}

process.on('message', async ({ action, args }) => {
  if (action) report('done', await actions[action](...args))
})
