/** One export in a process of its own, whose peak memory includes its worker's. */
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { exportRun } from '../../../main/export/export-run.ts'
import { childInput } from '../child.ts'

const { database, folder, format } = childInput()
const delay = monitorEventLoopDelay({ resolution: 1 })
const began = performance.now()

delay.enable()
await exportRun(database, 1, folder, { format })

process.send({
  seconds: (performance.now() - began) / 1000,
  peakBytes: process.resourceUsage().maxRSS * 1024,
  stallMs: delay.max / 1e6,
})
