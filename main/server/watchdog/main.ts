/** The watchdog's process. It sleeps, with little loaded, until its engine's end closes the pipe. */
import { text } from 'node:stream/consumers'

delete process.env.ELECTRON_RUN_AS_NODE

// Whatever ends the engine may be meant for this too, and a driver's stray error is no reason to go.
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => {})
process.on('uncaughtException', () => {})

// The last line may have been cut short, and is otherwise empty.
const orders = (await text(process.stdin)).split('\n').at(-2)

try {
  if (orders) await (await import('./take-over.ts')).takeOver(JSON.parse(orders))
} finally {
  process.exit()
}
