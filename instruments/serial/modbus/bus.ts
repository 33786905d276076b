import { setTimeout as sleep } from 'node:timers/promises'
import modbusSerial from 'modbus-serial'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import { SerialQueue } from '../../../common/serial-queue.ts'
import type { ByteLink } from '../port.ts'
import { FramedPort } from './framed-port.ts'
import type { ModbusOptions, Place } from './options.ts'

const ModbusRTU = modbusSerial.default
type Client = InstanceType<typeof ModbusRTU>

/** `name` is the parameter's, for messages. */
export type Target = Place & { readonly name: string; readonly unitId: number }

type Unit = {
  /** No reply of its is outstanding. */
  isInStep: boolean
  /** It has been seen to answer a marker. */
  answersMarker: boolean
  /** How many exchanges with it have been lost, and how the last was. */
  losses: number
  lastLoss?: ContactLost
}

/** Frames are told apart by a silence of 3.5 characters of 11 bits, and of at least 1.75 ms. */
const SILENCE_BITS = 38.5
const LEAST_SILENCE_MS = 2

const EXCEPTIONS: Readonly<Record<number, string>> = {
  1: 'it does not offer that function, or not in its present state',
  2: 'it has nothing at that address. Addresses count from 0, so 40001 in a manual is holding 0',
  3: 'it does not accept that value',
  4: 'it failed while carrying out the request',
  5: 'it has accepted the request, but has not finished',
  6: 'it is busy with an earlier request',
  7: 'it cannot carry out that programming request',
  8: 'it found an error in its own memory',
  10: 'the gateway has no route to that unit',
  11: 'the gateway got no answer from that unit',
}

/** After these, a write may yet take effect. */
const UNDECIDED = [5, 11]

/** One exchange at a time with the units on a line. Nothing is ever sent again. */
export class Bus {
  readonly #link: ByteLink
  readonly #options: ModbusOptions
  readonly #port: FramedPort
  readonly #client: Client
  readonly #units = new Map<number, Unit>()
  readonly #waitingReads = new Map<string, Promise<number[]>>()
  readonly #queue = new SerialQueue()
  #giveUp: ((why: Error) => void) | undefined
  #isClosed = false

  constructor(link: ByteLink, options: ModbusOptions) {
    this.#link = link
    this.#options = options
    this.#port = new FramedPort(link)
    this.#client = new ModbusRTU(this.#port)
    this.#client.open()
  }

  /** Shares a read that is still queued, so that polling can't outrun a slow line. */
  read(target: Target, count: number): Promise<number[]> {
    const key = `${target.name} ${target.table} ${target.address}`
    const unit = this.#unit(target)
    const { losses } = unit

    const reading =
      this.#waitingReads.get(key) ??
      this.#queue.run(async () => {
        this.#waitingReads.delete(key)
        // A silent unit costs the line one timeout, and not one for each of its parameters.
        if (unit.losses > losses) throw unit.lastLoss

        await this.#getInStep(target)
        const { data } = await this.#ask(target, (client) => readFrom(client, target, count))
        return data.slice(0, count).map(Number)
      })
    this.#waitingReads.set(key, reading)
    return reading
  }

  write(target: Target, words: number[], signal: AbortSignal): Promise<void> {
    const { address, table } = target
    const [first = 0] = words
    const isMultiple = words.length > 1 || this.#options.alwaysWriteMultiple

    return this.#queue.run(async () => {
      signal.throwIfAborted()
      await this.#getInStep(target).catch((error: unknown) => {
        throw new Error(`${messageOf(error)} Nothing was sent.`)
      })

      signal.throwIfAborted()
      await this.#ask<unknown>(target, (client) => {
        if (table === 'coil') return client.writeCoil(address, first === 1)
        return isMultiple
          ? client.writeRegisters(address, words)
          : client.writeRegister(address, first)
      })
    })
  }

  close(): Promise<void> {
    this.#isClosed = true
    this.#giveUp?.(new Error('was disconnected'))
    return this.#link.close()
  }

  /**
   * A reply doesn't say which request it is for, so a late one would pass for the next. A unit
   * answers in order, though: once it has answered a request of another function, the marker, no
   * older reply is to come. For a unit that ignores markers, the wait for one has to do.
   */
  async #getInStep(target: Target): Promise<void> {
    const unit = this.#unit(target)
    if (unit.isInStep) return

    try {
      await this.#exchange(target, markerRequest)
      unit.answersMarker = true
    } catch (error) {
      if (exceptionCode(error) !== undefined) unit.answersMarker = true
      else if (unit.answersMarker) throw this.#lose(target, error)
    }
    unit.isInStep = true
  }

  async #ask<T>(target: Target, request: (client: Client) => Promise<T>): Promise<T> {
    try {
      return await this.#exchange(target, request)
    } catch (error) {
      const code = exceptionCode(error)
      if (code === undefined) throw this.#lose(target, error)

      const { name, unitId, table, address } = target
      throw explainException(`${name} (${table} ${address}): unit ${unitId}`, code)
    }
  }

  async #exchange<T>({ unitId }: Target, request: (client: Client) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw new Error('was disconnected')

    const { replyTimeoutMs, baud = 9600 } = this.#options
    const { promise: givenUp, reject } = Promise.withResolvers<never>()
    const silence = new Error(`did not answer within ${replyTimeoutMs} ms`)
    const timer = setTimeout(reject, replyTimeoutMs, silence)
    this.#giveUp = reject
    this.#client.setID(unitId)

    try {
      return await Promise.race([request(this.#client).catch(asGarbled), givenUp])
    } finally {
      clearTimeout(timer)
      await sleep(Math.max(LEAST_SILENCE_MS, Math.ceil((SILENCE_BITS * 1000) / baud)) + 1)
    }
  }

  #lose(target: Target, error: unknown): ContactLost {
    const unit = this.#unit(target)
    const bytes = this.#port.received.subarray(0, 16).toString('hex').replace(/..\B/g, '$& ')
    const arrived = bytes && ` What arrived: ${bytes}.`

    unit.isInStep = false
    unit.losses++
    unit.lastLoss = new ContactLost(`Modbus unit ${target.unitId} ${messageOf(error)}.${arrived}`)
    return unit.lastLoss
  }

  #unit({ unitId }: Target): Unit {
    const unit = this.#units.get(unitId) ?? { isInStep: false, answersMarker: false, losses: 0 }
    this.#units.set(unitId, unit)
    return unit
  }
}

function readFrom(client: Client, { table, address }: Place, count: number) {
  const reads = {
    holding: client.readHoldingRegisters,
    input: client.readInputRegisters,
    coil: client.readCoils,
    discrete: client.readDiscreteInputs,
  }
  const read: (address: number, count: number) => Promise<{ data: (number | boolean)[] }> =
    reads[table]
  return read.call(client, address, count)
}

/** Report Server ID, which changes nothing. modbus-serial wants two arguments that it ignores. */
function markerRequest(client: Client): Promise<unknown> {
  return Reflect.apply(client.reportServerID, client, [0, 0])
}

function asGarbled(error: unknown): never {
  throw exceptionCode(error) === undefined
    ? new Error(`sent a bad reply (${messageOf(error)})`)
    : error
}

/** The code of the exception with which a device answered, as modbus-serial reports it. */
function exceptionCode(error: unknown): number | undefined {
  return error instanceof Error && 'modbusCode' in error ? Number(error.modbusCode) : undefined
}

function explainException(subject: string, code: number): Error {
  const meaning = EXCEPTIONS[code] ?? "that is no standard code, so see the device's manual"
  const message = `${subject} answered with exception ${code}: ${meaning}.`
  return UNDECIDED.includes(code) ? new ContactLost(message) : new Error(message)
}
