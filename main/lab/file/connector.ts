import type { DriverContext, Instrument } from '../../../instruments/contract.ts'
import type { InstrumentConfig } from '../lab-config.ts'
import { pythonFolder, resolvePath, resolveProgram } from '../locations.ts'

type Connectable<Options> = {
  connect(options: Options, context: DriverContext): Promise<Instrument>
}

/** What a lab file tells all its drivers. Its paths are relative to `folder`. */
export type Surroundings = { readonly folder: string; readonly python: string | null | undefined }

/** Binds a driver to its entry in the lab file. */
export function connectorOf<Options>(
  driver: Connectable<Options>,
  options: Options,
  name: string,
  { folder, python }: Surroundings,
): InstrumentConfig['connect'] {
  const own = {
    name,
    resolvePath: (to: string) => resolvePath(to, folder),
    python: {
      interpreter: python ? resolveProgram(python, folder) : undefined,
      environments: pythonFolder(),
    },
  }
  return (context) => driver.connect(options, { ...context, ...own })
}
