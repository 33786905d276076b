import { once } from 'node:events'
import { connect } from 'node:net'
import { promisify } from 'node:util'
import { z } from 'zod'
import { errorCode, messageOf } from '../../common/errors.ts'
import { type ByteLink, linkOver, type Opened } from './byte-link.ts'
import { adviceOnPorts, listPorts, pathOfSerialNumber } from './list-ports.ts'

export type { ByteLink } from './byte-link.ts'
export { listPorts, type PortInfo } from './list-ports.ts'

/** What isn't given is 9600 baud, 8 data bits, no parity, 1 stop bit and no flow control. */
export const framingShape = {
  baud: z.int().positive().optional().describe("The line's speed, as the device is set"),
  dataBits: z.literal([5, 6, 7, 8]).optional().describe('Usually 8'),
  parity: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['none', 'even', 'odd']))
    .optional()
    .describe('Usually none'),
  stopBits: z.literal([1, 2]).optional().describe('Usually 1'),
  flowControl: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['none', 'rts-cts', 'xon-xoff']))
    .optional()
    .describe('Usually none'),
}

/** A driver's options are `z.strictObject({ ...portShape, ... }).superRefine(checkPort)`. */
export const portShape = {
  path: z.string().min(1).optional().describe('The serial port, such as COM4 or /dev/ttyUSB0'),
  serialNumber: z
    .string()
    .min(1)
    .optional()
    .describe("Instead of a serial port: a USB adapter's serial number"),
  host: z
    .string()
    .min(1)
    .optional()
    .describe('Instead of a serial port: the host of a raw TCP socket'),
  port: z.int().min(1).max(65535).optional().describe("That socket's TCP port"),
  ...framingShape,
}

export type PortOptions = z.infer<z.ZodObject<typeof portShape>>

const CONNECT_TIMEOUT_MS = 3000
const KEEP_ALIVE_MS = 5000

/** Exactly one way to reach the device, and no key that this way would ignore. */
export function checkPort(options: PortOptions, context: z.RefinementCtx): void {
  const refuse = (message: string, ...path: string[]) =>
    context.addIssue({ code: 'custom', message, path })
  const ways = [options.path, options.serialNumber, options.host].filter((way) => way !== undefined)
  const framing = Object.keys(framingShape).find((key) => key in options)

  if (ways.length !== 1) refuse('Give one of "path", "serialNumber", or "host" with "port".')
  else if (options.host === undefined) {
    if (options.port !== undefined) refuse('This is a TCP port, and goes with "host".', 'port')
  } else if (options.port === undefined) refuse('"host" needs a TCP "port", such as 5025.', 'host')
  else if (framing) refuse('A TCP socket has no such setting. Set it on the device.', framing)
}

/** `onLost` is called once if the line breaks, and never after `close`. */
export async function openPort(
  options: PortOptions,
  onLost: (reason: string) => void,
): Promise<ByteLink> {
  const name = portName(options)
  const opened = await (options.host ? openSocket : openSerial)(options).catch(async (error) => {
    throw new Error(`${name} can't be opened. ${await whyNotOpened(error)}`)
  })
  return linkOver(opened, name, onLost)
}

export function portName({ path, serialNumber, host, port }: PortOptions): string {
  return path ?? (host ? `${host}:${port}` : `USB device ${serialNumber}`)
}

async function openSocket({ host, port = 0 }: PortOptions): Promise<Opened> {
  const socket = connect({ host, port, noDelay: true }).setKeepAlive(true, KEEP_ALIVE_MS)
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) })
  } catch (error) {
    socket.destroy()
    throw error
  }
  return { stream: socket, close: async () => void socket.destroy() }
}

async function openSerial(options: PortOptions): Promise<Opened> {
  const { SerialPort } = await import('serialport')
  const { baud = 9600, dataBits = 8, parity = 'none', stopBits = 1, flowControl } = options
  const port = new SerialPort({
    path: options.path ?? (await pathOfSerialNumber(options.serialNumber ?? '')),
    baudRate: baud,
    dataBits,
    parity,
    stopBits,
    rtscts: flowControl === 'rts-cts',
    xon: flowControl === 'xon-xoff',
    xoff: flowControl === 'xon-xoff',
    autoOpen: false,
  })
  await promisify(port.open.bind(port))()

  // Unplugged between two reads, a Unix port reads as empty for ever, and serialport keeps trying.
  if (port.port && 'poller' in port.port) {
    port.port.poller.once('disconnect', () => port.isOpen && port.close())
  }
  return { stream: port, close: () => new Promise((resolve) => port.close(() => resolve())) }
}

async function whyNotOpened(error: unknown): Promise<string> {
  const code = errorCode(error)
  const message = messageOf(error).replace(/^Error:? /, '')

  if (code === 'ABORT_ERR') return 'Nothing answered there.'
  if (code === 'ECONNREFUSED') return 'The connection was refused. Check its address and port.'
  if (/no such file|file not found/i.test(message)) {
    return `There is no such port. ${adviceOnPorts(await listPorts().catch(() => []))}`
  }
  if (/cannot lock|busy|access denied/i.test(message)) return 'Another program is using it.'
  if (/permission denied/i.test(message)) return 'You need permission: on Linux, join "dialout".'
  return message
}
