import type { z } from 'zod'
import { asObject } from '../../../common/json.ts'
import { suggest } from '../../../common/yaml/problems.ts'
import { validate } from '../../../common/yaml/validate.ts'
import type { Source } from '../../../common/yaml/yaml-source.ts'
import { type DriverCatalogue, sectionDrivers } from '../../../instruments/drivers.ts'
import { type Fault, faultAt } from '../fault.ts'
import type { InstrumentConfig } from '../lab-config.ts'
import { resolvePath } from '../locations.ts'
import { connectorOf, type Surroundings } from './connector.ts'
import { hidingSecrets } from './hide-secrets.ts'
import type { LabSchema } from './lab-schema.ts'
import { isModulePath, loadOwn } from './own-modules.ts'
import { noteOptionsOf } from './secret-options.ts'

export const REMOTE_AGENT = 'remote-agent'

interface Reading extends Surroundings {
  readonly source: Source
  readonly faults: readonly Fault[]
  readonly catalogue: DriverCatalogue
}

/** The lab's instruments, and then its MCP servers and remote agents, which are instruments too. */
export async function configureInstruments(
  lab: z.infer<typeof LabSchema>,
  given: Omit<Reading, 'python'>,
): Promise<InstrumentConfig[]> {
  const reading = { ...given, python: lab.python }
  const { source } = reading
  const instruments: InstrumentConfig[] = []
  for (const [name, { driver }] of Object.entries(lab.instruments ?? {})) {
    instruments.push(await configure({ name, driver }, reading))
  }

  const servers = Object.keys(lab.mcpServers ?? {})
  instruments.push(...(await configureServers(servers, instruments, reading)))
  if (lab.web && instruments.some(({ name }) => name === 'web')) {
    throw source.errorAt(['web'], 'An instrument is called web, as these tools are. Rename it.')
  }

  const agents = Object.keys(lab.remoteAgents ?? {})
  instruments.push(...(await configureRemoteAgents(agents, instruments, reading)))
  return instruments
}

async function configure(
  { name, driver: driverName }: Omit<InstrumentConfig, 'connect'>,
  { source, faults, catalogue, folder, python }: Reading,
): Promise<InstrumentConfig> {
  const path = ['instruments', name]
  const refuse = (problem: string) => source.errorAt([...path, 'driver'], problem)

  const driver = isModulePath(driverName)
    ? await loadOwn('Driver', resolvePath(driverName, folder), refuse)
    : await loadListed(driverName, catalogue, refuse)
  noteOptionsOf(driverName, driver.options)
  const fault = faultAt(faults, ...path)
  if (fault) return unusable(name, driverName, fault)

  const options = validate(source, path, driver.options, 'driver')

  // The built-in drivers hide their own.
  const discreet = isModulePath(driverName) ? hidingSecrets(driver, asObject(options)) : driver
  const connect = connectorOf(discreet, options, name, { folder, python })
  const { isRetriedOnlyWhenAsked } = driver
  return { name, driver: driverName, isRetriedOnlyWhenAsked, connect }
}

function unusable(name: string, driver: string, { message }: Fault): InstrumentConfig {
  return { name, driver, connect: () => Promise.reject(new Error(message)) }
}

function loadListed(name: string, catalogue: DriverCatalogue, refuse: (problem: string) => Error) {
  const load = Object.hasOwn(catalogue, name) ? catalogue[name] : undefined
  if (load) return load()
  throw refuse(`There is no driver "${name}". ${suggest(name, Object.keys(catalogue))}`)
}

/** Each of these entries of `mcpServers` as an instrument, unless it is disabled. */
async function configureServers(
  names: readonly string[],
  instruments: readonly InstrumentConfig[],
  { source, faults, ...surroundings }: Reading,
): Promise<InstrumentConfig[]> {
  if (names.length === 0) return []
  const mcpServer = await sectionDrivers.mcpServers()

  return names.flatMap((name): InstrumentConfig[] => {
    const path = ['mcpServers', name]
    const fault = faultAt(faults, ...path)
    if (fault) return [unusable(name, 'mcp-server', fault)]

    const options = validate(source, path, mcpServer.options)
    if (options.disabled) return []

    if (instruments.some((instrument) => instrument.name === name)) {
      throw source.errorAt(path, `An instrument is also named ${name}. Rename one of the two.`)
    }

    const connect = connectorOf(mcpServer, options, name, surroundings)
    return [{ name, driver: 'mcp-server', connect }]
  })
}

/** Each of these entries of `remoteAgents` as an instrument. */
async function configureRemoteAgents(
  names: readonly string[],
  instruments: readonly InstrumentConfig[],
  { source, faults, ...surroundings }: Reading,
): Promise<InstrumentConfig[]> {
  if (names.length === 0) return []
  const remoteAgent = await sectionDrivers.remoteAgents()

  return names.map((name) => {
    const path = ['remoteAgents', name]
    const fault = faultAt(faults, ...path)
    if (fault) return unusable(name, REMOTE_AGENT, fault)

    const options = validate(source, path, remoteAgent.options)
    if (instruments.some((instrument) => instrument.name === name)) {
      throw source.errorAt(path, `An instrument or a server is also named ${name}. Rename one.`)
    }

    const connect = connectorOf(remoteAgent, options, name, surroundings)
    return { name, driver: REMOTE_AGENT, connect }
  })
}
