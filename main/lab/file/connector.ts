import type { DriverContext, Instrument } from '../../../instruments/contract.ts'
import type { InstrumentConfig } from '../lab-config.ts'
import { resolvePath } from '../locations.ts'

type Connectable<Options> = {
  connect(options: Options, context: DriverContext): Promise<Instrument>
}

/** Binds a driver to its entry in the lab file, whose paths are relative to `folder`. */
export function connectorOf<Options>(
  driver: Connectable<Options>,
  options: Options,
  name: string,
  folder: string,
): InstrumentConfig['connect'] {
  const own = { name, resolvePath: (to: string) => resolvePath(to, folder) }
  return (context) => driver.connect(options, { ...context, ...own })
}
