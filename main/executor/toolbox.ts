import type { Clock } from '../../common/clock.ts'
import { InputError } from '../../common/errors.ts'
import { lookUp } from '../../common/nearest-name.ts'
import type { Instrument, Parameter, Range } from '../../instruments/contract.ts'
import type { NamedPositions } from '../store/named-positions.ts'
import type { Calibrations } from '../store/notebook.ts'
import type { Values } from '../store/records.ts'
import { BackgroundReader } from './background-reader.ts'
import { checkCameraAxes } from './lab-camera.ts'
import type { LabImager } from './lab-imager.ts'
import {
  instrumentOf,
  isWritable,
  type LabParameter,
  labParameter,
  withReached,
} from './lab-parameter.ts'
import { type ArgumentLimit, checkArgument } from './limits.ts'
import { parseInput } from './parse-input.ts'
import type { Plan, Tool } from './tool.ts'
import { acquireImageTool } from './tools/acquire-image.ts'
import { acquireSeriesTool } from './tools/acquire-series.ts'
import { calibrationTools } from './tools/calibration-tools.ts'
import { countTool, type LabDetector } from './tools/count.ts'
import { generalTools } from './tools/general-tools.ts'
import { imageObjectsTool } from './tools/image-objects.ts'
import { inspectSpectrumTool } from './tools/inspect-spectrum.ts'
import { lineScanTool } from './tools/line-scan.ts'
import { liveViewTool } from './tools/live-view.ts'
import { type LabTool, ownTool } from './tools/own-tool.ts'
import { positionTools } from './tools/position-tools.ts'
import { readTool } from './tools/read.ts'
import { setTool } from './tools/set.ts'

export interface ToolboxSources {
  readonly clock: Clock
  readonly instruments: ReadonlyMap<string, Instrument>
  /** The lab file's, by parameter or by `tool.argument`. */
  readonly limits: Readonly<Record<string, Range>>
  readonly safeState: Values
  readonly safeTexts: Values
  readonly labTools: readonly LabTool[]
  /** Tools that belong to no instrument, but need more of the lab than a toolbox has. */
  readonly assistantTools: readonly Tool[]
  readonly positions: NamedPositions
  /** Whether the operator has handed it to its own software. */
  isReleased(instrument: string): boolean
  /** Whether its driver is at work on a long try at connecting. */
  isConnecting(instrument: string): boolean
  whyOffline(instrument: string): string | undefined
  /** The mistake in the lab file that bars calls to it. */
  whyOutOfUse(instrument: string): string | undefined
  /** The mistake in this parameter's line of the safe state. */
  whyUnsendable(id: string): string | undefined
  calibrationsOf(imager: string): Calibrations
}

/** All that a lab offers, generated from its instruments' own descriptions. It sends nothing. */
export class Toolbox {
  parameters: readonly LabParameter[] = []
  detectors: readonly LabDetector[] = []
  imagers: readonly LabImager[] = []
  tools: readonly Tool[] = []
  /** Why an instrument's imager or tools can't be joined to the parameters that they name. */
  readonly unjoined = new Map<string, string>()
  readonly clock: Clock
  readonly reader: BackgroundReader
  #argumentLimits: readonly ArgumentLimit[] = []
  readonly #sources: ToolboxSources

  constructor(sources: ToolboxSources) {
    this.#sources = sources
    this.clock = sources.clock
    this.reader = new BackgroundReader(sources.clock)
    this.refresh()
  }

  /** Reads the instruments' descriptions again, as when one has come online. */
  refresh(): void {
    const { instruments, limits, clock } = this.#sources
    const named = [...instruments]
    const known = new Map(this.parameters.map(({ id, last }) => [id, last]))

    this.parameters = named.flatMap(([instrument, { parameters }]) =>
      Object.entries(parameters).map(([name, driver]) => {
        const id = `${instrument}.${name}`
        const setting = { clock, narrowed: limits[id], last: known.get(id) }
        return labParameter(instrument, name, driver, setting)
      }),
    )
    this.unjoined.clear()
    this.detectors = named.flatMap(([name, it]) => this.#join(name, () => detectorsOf(name, it)))
    this.imagers = named.flatMap(([name, it]) =>
      this.#join(name, () => this.#imagerOf(name, it) ?? []),
    )
    this.tools = [
      ...named.flatMap(([name, each]) => this.#join(name, () => this.#toolsOf(name, each))),
      ...generalTools,
      imageObjectsTool(this.imagers),
      ...(this.detectors.length > 0 ? [inspectSpectrumTool] : []),
      ...this.#sources.assistantTools,
      ...this.#sources.labTools.map((tool) => ownTool(undefined, tool)),
      ...(this.imagers.length > 0 ? calibrationTools((name) => this.imager(name)) : []),
      ...(this.parameters.some(isWritable) ? positionTools(this) : []),
    ]
    this.#argumentLimits = Object.entries(limits).flatMap(([key, range]) =>
      this.tools
        .filter(({ name }) => key.startsWith(`${name}.`))
        .map(({ name }) => ({ tool: name, path: key.slice(name.length + 1), range })),
    )
  }

  get instruments(): ReadonlyMap<string, Instrument> {
    return this.#sources.instruments
  }

  get positions(): NamedPositions {
    return this.#sources.positions
  }

  /**
   * What Stop sets: the lab's safe state, and what stands in for stopping an instrument. Nothing of
   * a released instrument is among it.
   */
  get safeValues(): Values {
    const { instruments, safeState, safeTexts } = this.#sources
    const standIns = [...instruments.values()].flatMap(({ stopBy }) => stopBy ?? [])
    const values = standIns.map(({ parameter, value }) => [parameter, value])
    const stated = Object.entries(safeState).flatMap((entry) => {
      const servo = this.servoOf(entry[0])
      return servo && !(servo.id in safeState) ? [[servo.id, servo.safe], entry] : [entry]
    })
    const texts = this.parameters.filter(
      ({ id, driver }) => driver.kind === 'text' && id in safeTexts,
    )
    const typed = texts.map(({ id }) => [id, safeTexts[id]])
    const all: Values = Object.fromEntries([...values, ...stated, ...typed])
    return Object.fromEntries(Object.entries(all).filter(([id]) => !this.isReleased(id)))
  }

  /** What may be working this parameter by itself. */
  servoOf(id: string): (Parameter['servo'] & { readonly id: string }) | undefined {
    const { instrument, driver } = this.parameters.find((each) => each.id === id) ?? {}
    return driver?.servo && { ...driver.servo, id: `${instrument}.${driver.servo.parameter}` }
  }

  /** Whether the safe state has it only as another's servo. To leave that on is no risk. */
  isOnlyServo(id: string): boolean {
    const { safeState } = this.#sources
    return !(id in safeState) && Object.keys(safeState).some((it) => this.servoOf(it)?.id === id)
  }

  /** Whether the instrument of this name, parameter or tool is with its own software. */
  isReleased(name: string): boolean {
    return this.#sources.isReleased(instrumentOf(name))
  }

  isConnecting(name: string): boolean {
    return this.#sources.isConnecting(instrumentOf(name))
  }

  /** Why the instrument of this name, parameter or tool is offline, or one that it goes through. */
  whyOffline(name: string): string | undefined {
    for (const instrument of this.withReached([instrumentOf(name)])) {
      if (this.isReleased(instrument)) return releasedText(instrument)

      const reason = this.#sources.whyOffline(instrument)
      if (reason !== undefined) return `${instrument} is offline: ${reason}`
    }
    return this.#sources.whyUnsendable(name)
  }

  /** Why it takes no calls. One that is only out of use is still stopped, read and made safe. */
  whyUnusable(name: string): string | undefined {
    return this.whyOutOfUse(name) ?? this.whyOffline(name)
  }

  whyOutOfUse(name: string): string | undefined {
    for (const instrument of this.withReached([instrumentOf(name)])) {
      const mistake = this.#sources.whyOutOfUse(instrument)
      if (mistake !== undefined) return `${instrument} is out of use. ${mistake}`
    }
    return undefined
  }

  /** Whether this tool is an instrument's, or a server's that the lab file names. */
  isInstrumentTool(tool: string): boolean {
    return this.#sources.instruments.has(instrumentOf(tool))
  }

  /** These instruments, and those that their calls go through. */
  withReached(names: readonly string[]): string[] {
    return withReached(this.instruments, names)
  }

  tool(name: string): Tool {
    return this.#lookUp('tool', name, this.tools, (tool) => tool.name)
  }

  parameter(id: string): LabParameter {
    return this.#lookUp('parameter', id, this.parameters, (parameter) => parameter.id)
  }

  /** What can be a measure by its name alone. */
  measurable(id: string): LabParameter | LabDetector {
    const all = [...this.parameters, ...this.detectors]
    const noun = this.detectors.length > 0 ? 'measure' : 'parameter'
    const found = this.#lookUp(noun, id, all, (it) => it.id)
    if (!('kind' in found.driver && found.driver.kind === 'text')) return found
    throw new InputError(`${id} is a text, so it can't be a measure.`)
  }

  imager(name: string): LabImager {
    return this.#lookUp('imager', name, this.imagers, (imager) => imager.name)
  }

  parametersOf(instruments: readonly string[]): LabParameter[] {
    return this.parameters.filter(({ instrument }) => instruments.includes(instrument))
  }

  /** Parses a call, resolves it against the instruments as they are now, and checks its limits. */
  async plan(name: string, input: unknown, folder: string): Promise<Plan> {
    const tool = this.tool(name)
    for (const instrument of [name, ...tool.instruments]) this.#checkUsable(instrument)

    const plan = await tool.plan(parseInput(name, tool.input, input), folder)

    for (const limit of this.#argumentLimits) {
      if (limit.tool === name || limit.tool === tool.repeats) checkArgument(limit, plan.sent)
    }
    return plan
  }

  /** What an offline instrument has may be unknown, so its being offline is the better answer. */
  #lookUp<Item>(
    noun: string,
    name: string,
    items: readonly Item[],
    nameOf: (item: Item) => string,
  ) {
    if (!items.some((item) => nameOf(item) === name)) this.#checkUsable(name)
    return lookUp(noun, name, items, nameOf)
  }

  #checkUsable(name: string): void {
    const reason = this.whyUnusable(name)
    if (reason) throw new InputError(reason)
  }

  /** Whether a parameter is missing only because its instrument has yet to describe itself. */
  #isAwaited(id: string): boolean {
    return !this.parameters.some((each) => each.id === id) && this.whyOffline(id) !== undefined
  }

  #join<Made>(instrument: string, make: () => Made): Made | [] {
    try {
      return make()
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      this.unjoined.set(instrument, error.message)
      return []
    }
  }

  #imagerOf(name: string, { imager: driver }: Instrument): LabImager | undefined {
    if (!driver || Object.values(driver.axes ?? {}).some((id) => this.#isAwaited(id))) {
      return undefined
    }

    const axes = driver.axes && {
      x: this.parameter(driver.axes.x),
      y: this.parameter(driver.axes.y),
    }
    const instruments = [...new Set(axes ? [name, axes.x.instrument, axes.y.instrument] : [name])]
    const parameters = this.parametersOf(this.withReached(instruments))
    const imager = {
      name,
      driver,
      axes,
      instruments,
      parameters,
      surroundings: this.parameters.filter((each) => !parameters.includes(each)),
      calibrations: this.#sources.calibrationsOf(name),
      reader: this.reader,
    }
    checkCameraAxes(imager)
    return imager
  }

  /** What matters if an instrument's own tool moves it unannounced: a limit, or the safe state. */
  #withinReachOf(name: string): LabParameter[] {
    const { safeValues } = this
    const lines = this.withReached([name])

    return this.parameters.filter((parameter) => {
      const { id, instrument, limits } = parameter
      const isShared = this.withReached([instrument]).some((each) => lines.includes(each))
      return isShared && isWritable(parameter) && (limits !== undefined || id in safeValues)
    })
  }

  #toolsOf(name: string, instrument: Instrument): Tool[] {
    const parameters = this.parametersOf([name])
    const writable = parameters.filter(isWritable)
    const detectors = this.detectors.filter((each) => each.instrument === name)
    const imager = this.imagers.find((each) => each.name === name)
    const lineScan = imager?.driver.lineScan?.bind(imager.driver)
    const stream = imager?.driver.stream?.bind(imager.driver)
    const tools: Tool[] = []

    if (writable.length > 0) tools.push(setTool(name, writable))
    if (parameters.length > 0) tools.push(readTool(name, parameters))
    if (imager) tools.push(acquireImageTool(imager))
    if (detectors.length > 0) tools.push(countTool(name, detectors, this))
    if (imager && stream) tools.push(acquireSeriesTool(imager, stream))
    if (imager && lineScan) tools.push(lineScanTool(imager, lineScan))

    for (const tool of instrument.tools ?? []) {
      if (tool.moves?.some((id) => this.#isAwaited(id))) continue
      const moved = (tool.moves ?? []).map((id) => this.parameter(id))
      const watched = this.#withinReachOf(name)
      tools.push(ownTool(name, tool, { moved, watched, all: this.parameters }))
    }
    const live = imager && liveViewTool(imager)
    if (live && !tools.some((tool) => tool.name === live.name)) tools.push(live)
    return tools.map((tool) => ({ ...tool, instruments: this.withReached(tool.instruments) }))
  }
}

function releasedText(instrument: string): string {
  const remedy = `Take it back in the console, or with \`fiducial take-back ${instrument}\`.`
  return `${instrument} is released to its own software. ${remedy}`
}

function detectorsOf(
  instrument: string,
  { detectors = {}, parameters }: Instrument,
): LabDetector[] {
  return Object.entries(detectors).map(([name, driver]) => {
    const id = `${instrument}.${name}`
    if (name in parameters) throw new InputError(`${id} is both a parameter and a detector.`)
    return { id, instrument, name, unit: driver.unit, driver }
  })
}
