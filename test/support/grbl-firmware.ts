import { LineSplitter } from '../../instruments/serial/line-splitter.ts'

const AXES = ['x', 'y', 'z']
const REAL_TIME = '?!~\x18\x85'
const DEFAULTS = {
  ...{ 10: 1, 13: 0, 20: 0, 22: 1, 27: 1 },
  ...{ 100: 800, 101: 800, 102: 800, 110: 6000, 111: 6000, 112: 6000 },
  ...{ 130: 200, 131: 200, 132: 200 },
}

/** What GRBL 1.1 does with its bytes. Call `receive` with them, and `tick` every few ms. */
export function firmware(
  print,
  { bootMs = 300, homingMs = 30, version = '1.1h', settings, workOffset, startup = ['', ''] },
) {
  const splitter = new LineSplitter()
  let waiting = []
  let moves = []
  let timer: { at: number; action(): void } | undefined
  let reportsToOffset = 0
  let lastTick = Date.now()

  const board = {
    settings: { ...DEFAULTS, ...settings },
    /** Besides GRBL's own: `Boot`, and `Critical` for an alarm that only a reset ends. */
    state: 'Boot',
    position: { x: 0, y: 0, z: 0 },
    workOffset: workOffset ?? { x: 0, y: 0, z: 0 },
    lines: [],
    /** Every real-time character that it has been sent, but for `?`. */
    signals: [],
    /** Lines wait unread while this is set, as they do behind a slow one. */
    isStalled: false,
    /** Set to an alarm's code, homing ends in that alarm. */
    homingAlarm: undefined,
    receive,
    tick,
    powerCycle,
    hitLimit: () => alarm(1),
    /** The board's own buttons, by their real-time characters. */
    press: (character) => realTime[character](),
  }

  const after = (ms, action) => (timer = { at: Date.now() + ms, action })
  const is = (...states) => states.includes(board.state)

  const realTime = {
    '?': () => is('Home', 'Critical') || report(),
    '!': () => (is('Jog') ? cancelJog() : hold()),
    '~': resume,
    '\x85': () => is('Jog') && cancelJog(),
    '\x18': reset,
  }

  function receive(bytes) {
    for (const character of bytes.toString('latin1')) {
      if (is('Boot')) return
      if (REAL_TIME.includes(character)) {
        if (character !== '?') board.signals.push(character)
        realTime[character]()
      } else {
        const lines = splitter.push(Buffer.from(character, 'latin1'))
        board.lines.push(...lines)
        waiting.push(...lines)
        readLines()
      }
    }
  }

  function tick() {
    const minutes = (Date.now() - lastTick) / 60_000
    lastTick = Date.now()
    if (is('Run', 'Jog', 'Hold:1')) advance(minutes)

    if (timer && Date.now() >= timer.at) {
      const { action } = timer
      timer = undefined
      action()
    }
    readLines()
  }

  function advance(minutes) {
    const [move] = moves
    if (!move) return

    const left = Math.hypot(...AXES.map((axis) => move.to[axis] - board.position[axis]))
    const share = left === 0 ? 1 : Math.min(1, (move.feed * minutes) / left)
    for (const axis of AXES) board.position[axis] += (move.to[axis] - board.position[axis]) * share

    if (share < 1) return
    board.position = { ...moves.shift().to }
    if (moves.length === 0 && !timer) board.state = 'Idle'
  }

  function powerCycle(deafMs = bootMs) {
    board.state = 'Boot'
    board.position = { x: 0, y: 0, z: 0 }
    after(deafMs, () => start(board.settings[22] === 1))
  }

  function reset() {
    if (is('Home')) alarm(6)
    if (is('Run', 'Jog', 'Hold:1')) alarm(3)
    timer = undefined
    start(is('Alarm', 'Critical'))
  }

  function start(isLocked) {
    waiting = []
    moves = []
    reportsToOffset = 0
    splitter.clear()
    board.state = isLocked ? 'Alarm' : 'Idle'
    print(`\r\nGrbl ${version} ['$' for help]`)
    if (isLocked) print("[MSG:'$H'|'$X' to unlock]")
  }

  function alarm(code) {
    moves = []
    board.state = code <= 2 ? 'Critical' : 'Alarm'
    print(`ALARM:${code}`)
    if (code <= 2) print('[MSG:Reset to continue]')
  }

  /** Slowing down takes a moment, in which the stage still moves. */
  function hold() {
    if (is('Idle')) board.state = 'Hold:0'
    if (!is('Run')) return
    board.state = 'Hold:1'
    after(150, () => (board.state = 'Hold:0'))
  }

  function resume() {
    if (is('Hold:0')) board.state = moves.length > 0 ? 'Run' : 'Idle'
  }

  function cancelJog() {
    after(50, () => {
      moves = []
      board.state = 'Idle'
    })
  }

  function report() {
    const inUnits = (mm) => (board.settings[13] ? (mm / 25.4).toFixed(4) : mm.toFixed(3))
    const list = (mmOf) => AXES.map((axis) => inUnits(mmOf(axis))).join(',')
    const machine = (axis) => onStep(axis, board.position[axis])

    const position =
      board.settings[10] & 1
        ? `MPos:${list(machine)}`
        : `WPos:${list((axis) => machine(axis) - board.workOffset[axis])}`
    const offset = reportsToOffset++ % 10 ? '' : `|WCO:${list((axis) => board.workOffset[axis])}`
    print(`<${board.state}|${position}|FS:0,0${offset}>`)
  }

  function onStep(axis, mm) {
    const steps = board.settings[100 + AXES.indexOf(axis)]
    return Math.round(mm * steps) / steps
  }

  function readLines() {
    while (waiting.length > 0 && !board.isStalled && is('Idle', 'Run', 'Jog', 'Alarm')) {
      const answer = execute(waiting.shift().replaceAll(' ', '').toUpperCase())
      if (answer) print(answer)
    }
  }

  function execute(line) {
    if (line.startsWith('$J=')) return is('Idle', 'Jog') ? move(line.slice(3), 'Jog') : 'error:8'
    if (line.startsWith('$')) return is('Idle', 'Alarm') ? system(line) : 'error:8'
    if (is('Alarm', 'Jog')) return 'error:9'
    return /^(G9[01]|G2[01]|G53)*G[01](?!\d)/.test(line) ? move(line, 'Run') : 'error:20'
  }

  function system(line) {
    const [, number, value] = /^\$(\d+)=([\d.]+)$/.exec(line) ?? []
    if (line === '$H') return board.settings[22] ? home() : 'error:5'

    if (line === '$$')
      for (const each of Object.entries(board.settings)) print(`$${each.join('=')}`)
    else if (line === '$N') for (const [n, code] of startup.entries()) print(`$N${n}=${code}`)
    else if (/^\$N[01]=/.test(line)) startup[line[2]] = line.slice(4)
    else if (line === '$I') print(`[VER:${version}.20190830:]\r\n[OPT:V,15,128]`)
    else if (line === '$X') board.state = 'Idle'
    else if (number) {
      board.settings[number] = Number(value)
      reportsToOffset = 0
    } else return 'error:3'
    return 'ok'
  }

  function home() {
    board.state = 'Home'
    after(homingMs, () => {
      if (board.homingAlarm) {
        alarm(board.homingAlarm)
        print('ok')
        return start(true)
      }
      const pullOff = -board.settings[27]
      Object.assign(board, { state: 'Idle', position: { x: pullOff, y: pullOff, z: pullOff } })
      print('ok')
    })
  }

  function move(line, state) {
    const word = (letter) => new RegExp(`${letter}(-?[\\d.]+)`, 'i').exec(line)?.[1]
    if (state === 'Jog' && !word('F')) return 'error:22'

    const to = { ...(moves.at(-1)?.to ?? board.position) }
    for (const axis of AXES.filter(word)) {
      const offset = line.includes('G53') ? 0 : board.workOffset[axis]
      const mm = Number(word(axis)) * (line.includes('G20') ? 25.4 : 1)
      to[axis] = onStep(axis, mm + (line.includes('G91') ? to[axis] : offset))
    }

    const isOutside = AXES.some((axis, i) => to[axis] > 0 || to[axis] < -board.settings[130 + i])
    if (board.settings[20] && isOutside) return state === 'Jog' ? 'error:15' : void alarm(2)

    moves.push({ to, feed: Math.min(Number(word('F') ?? Infinity), board.settings[110]) })
    board.state = state
    return 'ok'
  }

  return board
}
