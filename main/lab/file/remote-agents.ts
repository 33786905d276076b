import { validate } from '../../../common/yaml/validate.ts'
import type { Source } from '../../../common/yaml/yaml-source.ts'
import { sectionDrivers } from '../../../instruments/drivers.ts'
import type { InstrumentConfig } from '../lab-config.ts'
import { connectorOf } from './connector.ts'

export const REMOTE_AGENT = 'remote-agent'

/** Each of these entries of `remoteAgents` as an instrument. */
export async function configureRemoteAgents(
  names: readonly string[],
  instruments: readonly InstrumentConfig[],
  source: Source,
  folder: string,
): Promise<InstrumentConfig[]> {
  if (names.length === 0) return []
  const remoteAgent = await sectionDrivers.remoteAgents()

  return names.map((name) => {
    const path = ['remoteAgents', name]
    const options = validate(source, path, remoteAgent.options)
    if (instruments.some((instrument) => instrument.name === name)) {
      throw source.errorAt(path, `An instrument or a server is also named ${name}. Rename one.`)
    }

    const connect = connectorOf(remoteAgent, options, name, folder)
    return { name, driver: REMOTE_AGENT, connect }
  })
}
