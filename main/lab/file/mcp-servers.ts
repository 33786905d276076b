import { validate } from '../../../common/yaml/validate.ts'
import type { Source } from '../../../common/yaml/yaml-source.ts'
import { sectionDrivers } from '../../../instruments/drivers.ts'
import type { InstrumentConfig } from '../lab-config.ts'
import { connectorOf } from './connector.ts'

/** Each of these entries of `mcpServers` as an instrument, unless it is disabled. */
export async function configureServers(
  names: readonly string[],
  instruments: readonly InstrumentConfig[],
  source: Source,
  folder: string,
): Promise<InstrumentConfig[]> {
  if (names.length === 0) return []
  const mcpServer = await sectionDrivers.mcpServers()

  return names.flatMap((name): InstrumentConfig[] => {
    const path = ['mcpServers', name]
    const options = validate(source, path, mcpServer.options)
    if (options.disabled) return []

    if (instruments.some((instrument) => instrument.name === name)) {
      throw source.errorAt(path, `An instrument is also named ${name}. Rename one of the two.`)
    }

    const connect = connectorOf(mcpServer, options, name, folder)
    return [{ name, driver: 'mcp-server', connect }]
  })
}
