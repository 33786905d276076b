import { ContactLost, messageOf } from '../../../common/errors.ts'
import { defineDriver } from '../../contract.ts'
import { keepConnected } from '../../keep-connected.ts'
import { openPort, portName } from '../port.ts'
import { Bus } from './bus.ts'
import { codingOf, type ModbusOptions, Options, placeOf } from './options.ts'
import { modbusParameter } from './parameters.ts'
import { wordCount } from './registers.ts'

export const modbus = defineDriver({
  options: Options,

  async connect(options, context) {
    const { unitId, stop } = options
    const inFull = (name: string) => (name.includes('.') ? name : `${context.name}.${name}`)

    const kept = await keepConnected(context, async (onLost) => {
      const bus = new Bus(await openPort(options, onLost), options)
      await greet(bus, options).catch(async (error: unknown) => {
        await bus.close()
        throw new Error(`${messageOf(error)} Check its unitId, baud, parity and wiring.`)
      })
      return bus
    })

    const parameters = Object.entries(options.parameters).map(([name, spec]) => [
      name,
      modbusParameter(inFull(name), { unitId, ...spec }, kept.current),
    ])

    return {
      description: `Modbus RTU on ${portName(options)}`,
      readsDuringCalls: true,
      port: options,
      parameters: Object.fromEntries(parameters),
      stopBy: stop && { ...stop, parameter: inFull(stop.parameter) },
      reconnect: kept.reconnect,
      close: kept.close,
    }
  },
})

/** The line is online if any of its units answers, even with an exception. */
async function greet(bus: Bus, { parameters, unitId }: ModbusOptions): Promise<void> {
  const silent = new Map<number, ContactLost>()

  for (const [name, spec] of Object.entries(parameters)) {
    const target = { name, unitId: spec.unitId ?? unitId, ...placeOf(spec.readback ?? spec) }
    if (silent.has(target.unitId)) continue

    const answer = await bus
      .read(target, wordCount(codingOf(spec).type))
      .catch((error: unknown) => error)
    if (!(answer instanceof ContactLost)) return
    silent.set(target.unitId, answer)
  }
  throw silent.values().next().value
}
