import { readdir, readFile, realpath } from 'node:fs/promises'
import { dirname, join } from 'node:path'

export type PortInfo = {
  readonly path: string
  readonly manufacturer: string | null
  readonly serialNumber: string | null
  readonly vendorId: string | null
  readonly productId: string | null
}

/** This computer's serial ports. None is opened. */
export async function listPorts(): Promise<PortInfo[]> {
  const { SerialPort } = await import('serialport')
  try {
    return (await SerialPort.list()).map((port) => ({
      path: port.path,
      manufacturer: port.manufacturer ?? null,
      serialNumber: port.serialNumber ?? null,
      vendorId: port.vendorId ?? null,
      productId: port.productId ?? null,
    }))
  } catch (error) {
    // On Linux serialport runs udevadm, which containers and small systems lack.
    if (process.platform === 'linux') return listUsbPorts('/sys/class/tty')
    throw error
  }
}

/** Looked up at each opening, because a port's name can change when it is plugged in again. */
export async function pathOfSerialNumber(serialNumber: string): Promise<string> {
  const ports = await listPorts()
  const paths = ports
    .filter((port) => port.serialNumber?.toLowerCase() === serialNumber.toLowerCase())
    .map(({ path }) => path)

  const [path, another] = paths
  if (another) throw new Error(`${paths.join(' and ')} share this serial number. Give a "path".`)
  if (path) return path

  const others = ports.flatMap((port) => port.serialNumber ?? []).join(', ')
  throw new Error(`It isn't plugged in.${others && ` These are: ${others}.`}`)
}

/** For a `path` that isn't there. A USB port often gets another name when it is plugged in again. */
export function adviceOnPorts(ports: readonly PortInfo[]): string {
  const found = ports
    .filter(({ vendorId }) => vendorId !== null)
    .map(({ path, serialNumber }) =>
      serialNumber ? `${path} (serial number ${serialNumber})` : path,
    )
  if (found.length === 0) return 'No USB serial port was found: check its cable and its power.'

  return (
    `Its name may have changed: this computer has ${found.join(', ')}. Choose its port under ` +
    'Setup, or give its serial number, which stays the same.'
  )
}

/** The USB serial ports in Linux's own listing of terminals. */
export async function listUsbPorts(terminals: string): Promise<PortInfo[]> {
  const names = await readdir(terminals).catch(() => [])
  const ports = names
    .filter((name) => /^tty(USB|ACM)\d+$/.test(name))
    .map((name) => describeUsbPort(terminals, name).catch(() => []))
  return (await Promise.all(ports)).flat()
}

async function describeUsbPort(terminals: string, name: string): Promise<PortInfo> {
  // An ACM terminal's device is the USB interface. A converter's is one level below that.
  const device = await realpath(join(terminals, name, 'device'))
  const usb = dirname(name.startsWith('ttyACM') ? device : dirname(device))
  const attribute = (file: string) =>
    readFile(join(usb, file), 'utf8').then(
      (text) => text.trim(),
      () => null,
    )

  return {
    path: `/dev/${name}`,
    manufacturer: await attribute('manufacturer'),
    serialNumber: await attribute('serial'),
    vendorId: await attribute('idVendor'),
    productId: await attribute('idProduct'),
  }
}
