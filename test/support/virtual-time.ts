import os from 'node:os'
import { setImmediate as yieldThread } from 'node:timers/promises'
import { Clock } from '../../common/clock.ts'
import { areWorkersBusy } from '../../common/worker/off-thread.ts'

const isActive = (kinds) => kinds.test(process.getActiveResourcesInfo().join())

/** As while a frame is written or read. */
export function isFileWorkUnderWay() {
  return isActive(/FSReq|CloseReq/)
}

function isAtWork() {
  return areWorkersBusy() || isActive(/Immediate/) || isFileWorkUnderWay()
}

/** A clock for a lab. It runs as the real one does, but `pass` lets time go by without waiting. */
export function virtualTime() {
  const timers = new Set()
  let skipped = 0
  const elapsed = () => performance.now() + skipped

  function arm(timer) {
    clearTimeout(timer.real)
    timer.real = setTimeout(timer.fire, Math.max(0, timer.at - elapsed()))
    if (!timer.keepsAlive) timer.real.unref()
  }

  function setTimer(ms, action, keepsAlive) {
    const cancel = () => {
      clearTimeout(timer.real)
      timers.delete(timer)
    }
    const fire = () => {
      cancel()
      action()
    }
    const timer = { at: elapsed() + ms, fire, keepsAlive }
    timers.add(timer)
    arm(timer)
    return cancel
  }

  /** Fires each timer that falls within `ms`, in order, whenever the engine has nothing to do. */
  async function pass(ms) {
    const end = elapsed() + ms
    const skipTo = (time) => (skipped += Math.max(0, time - elapsed()))

    for (let next = await nextTimer(); next?.at <= end; next = await nextTimer()) {
      skipTo(next.at)
      next.fire()
    }
    skipTo(end)
    timers.forEach(arm)
  }

  async function nextTimer() {
    do await yieldThread()
    while (isAtWork())

    return [...timers].sort((one, other) => one.at - other.at)[0]
  }

  const now = () => Date.now() + Math.round(skipped)
  const uptime = () => os.uptime() * 1000 + skipped
  return { clock: new Clock({ now, elapsed, uptime, setTimer }), pass }
}
