import { z } from 'zod'
import { type DriverContext, defineDriver } from '../contract.ts'
import { keepConnected } from '../keep-connected.ts'
import { detectorsOf } from './detectors.ts'
import { parametersOf } from './parameters.ts'
import { checkPort, openPort, portShape } from './port.ts'
import { readProfile } from './profile/read-profile.ts'
import type { Profile } from './profile/schema.ts'
import { greet } from './session/greet.ts'
import { Session } from './session/session.ts'
import { quote, Wire } from './session/wire.ts'
import { toolsOf } from './tools.ts'

const Options = z
  .strictObject({
    ...portShape,
    profile: z
      .string()
      .min(1)
      .describe("The device's commands: a file, or a bundled profile's name"),
    identity: z.string().min(1).optional().describe("Text that the device's identity must contain"),
  })
  .superRefine(checkPort)

/** A device that speaks lines of text, over a serial port or a socket, as its profile describes. */
export const serial = defineDriver({
  options: Options,

  async connect(options, context) {
    const profile = await readProfile(options.profile, context)
    const { description, stop } = profile
    const { current, reconnect, close } = await keepConnected(context, (onLost) =>
      openSession(options, profile, context, onLost),
    )

    return {
      description,
      port: options,
      parameters: parametersOf(profile, current),
      detectors: detectorsOf(profile, current),
      tools: toolsOf(context.name, profile, current),
      ...(stop && { stop: async () => current().stop(stop) }),
      reconnect,
      close,
    }
  },
})

async function openSession(
  options: z.infer<typeof Options>,
  profile: Profile,
  { log }: DriverContext,
  onLost: (reason: string) => void,
): Promise<Session> {
  const { baud, dataBits, parity, stopBits, flowControl } = profile
  const settings = { baud, dataBits, parity, stopBits, flowControl, ...options }
  const wire: Wire = new Wire(await openPort(settings, lose), profile)

  function lose(reason: string): void {
    wire.end(reason)
    onLost(reason)
  }

  try {
    const identity = await greet(wire, profile)
    if (!identity.includes(options.identity ?? '')) {
      throw new Error(`The device is ${quote(identity)}, not "${options.identity}".`)
    }

    wire.tokenizer.identity = identity
    wire.tokens = []
    log(`Connected to ${quote(identity)}.`)
    return new Session(wire, profile, { log, onLost: lose })
  } catch (error) {
    await wire.close()
    throw error
  }
}
