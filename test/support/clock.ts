import os from 'node:os'
import { onTestFinished, vi } from 'vitest'

export const HOUR_MS = 3_600_000

/** Sets the time of day forward or back, as a person or a time server does. It runs on from there. */
export function setClock(byMs) {
  const realNow = () => Math.round(performance.timeOrigin + performance.now())
  const offset = Date.now() - realNow() + byMs
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + offset)
  onTestFinished(() => spy.mockRestore())
}

/** As after the computer has slept: the time of day and the uptime have gone on, and timers not. */
export function sleepComputer(ms) {
  const offset = os.uptime() * 1000 - performance.now() + ms
  const spy = vi.spyOn(os, 'uptime').mockImplementation(() => (performance.now() + offset) / 1000)
  onTestFinished(() => spy.mockRestore())
  setClock(ms)
}
