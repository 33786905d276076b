import { InputError } from '../../../common/errors.ts'
import { type DriverContext, defineDriver, type Imager, type Instrument } from '../../contract.ts'
import type { Server } from '../server/server.ts'
import { ServerInstrument } from '../server/server-instrument.ts'
import { misfitOf, usesOf } from './check-mapping.ts'
import { mappedDetectors } from './detectors.ts'
import { mappedImager } from './imager.ts'
import { MappedOptions } from './options.ts'
import { mappedParameters } from './parameters.ts'

/** `driver: mcp`: an instrument made of a server's tools. */
export const mcp = defineDriver({
  options: MappedOptions,

  async connect(options, context): Promise<Instrument> {
    const { name } = context
    const host = await context.instrument(options.server)
    if (!(host instanceof ServerInstrument)) {
      throw new InputError(`instruments.${name}.server: ${options.server} is not in mcpServers.`)
    }

    const { server } = host
    const { imager, stop } = options
    host.withhold(usesOf(options).map(({ tool }) => tool))
    keepChecking(server, options, context)

    return {
      description: options.description ?? `Driven through the MCP server ${server.name}`,
      simulated: host.simulated,
      reaches: [server.name],
      parameters: mappedParameters(name, server, options.parameters),
      detectors: mappedDetectors(name, server, options.detectors),
      imager: imager && mappedImager(server, imager, axesOf(name, options)),
      stop: stop && 'tool' in stop ? host.stopWith(stop) : undefined,
      stopBy: stop && 'parameter' in stop ? stop : undefined,
    }
  },
})

/** A misfit keeps the instrument out of use or, if it shows later, offline. */
function keepChecking(server: Server, options: MappedOptions, context: DriverContext): void {
  function check(): string | undefined {
    const misfit = server.isOnline && misfitOf(server, options)
    return misfit ? `instruments.${context.name}.${misfit}` : undefined
  }

  const atFirst = check()
  if (atFirst) throw new InputError(atFirst)

  server.onChange(() => {
    if (!server.isOnline) return

    const misfit = check()
    if (misfit) context.reportOffline(misfit)
    else context.reportOnline()
  })
}

/** Parameters named x and y, in the imager's unit, are what it moves. Their limits then bind it. */
function axesOf(name: string, { parameters, imager }: MappedOptions): Imager['axes'] {
  const areAxes = [parameters.x, parameters.y].every((each) => {
    return each?.set && each.read && each.unit === imager?.unit
  })
  return areAxes ? { x: `${name}.x`, y: `${name}.y` } : undefined
}
