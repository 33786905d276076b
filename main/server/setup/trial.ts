/** Connects to an instrument that is not in the lab file yet, to see what it has. It only reads. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { systemClock as clock } from '../../../common/clock.ts'
import { InputError } from '../../../common/errors.ts'
import { unlessAborted } from '../../../common/signals.ts'
import { type ConnectedLab, connectLab } from '../../lab/connect.ts'
import { describeInstruments } from '../../lab/describe-lab.ts'
import { parseLab } from '../../lab/file/read-lab.ts'
import type { InstrumentConfig, LabConfig } from '../../lab/lab-config.ts'
import { Releases } from '../../lab/releases.ts'
import { readAll } from '../../lab/watcher.ts'
import type { Candidate, Findings, TrialEvent } from './contract.ts'

const LOOK_MS = 400

/** A vendor's library must have let go before the lab itself connects. */
const CLOSE_MS = 30_000

type Connected = { readonly config: LabConfig; readonly lab: ConnectedLab; readonly name: string }

/** One at a time, since an instrument takes one connection. */
export class Trials {
  #present = new AbortController()
  #closed: Promise<void> = Promise.resolve()

  /** Goes on until `left` aborts or it is ended. Throws why the instrument doesn't connect. */
  async *run(
    candidate: Candidate,
    file: string,
    left?: AbortSignal,
  ): AsyncGenerator<TrialEvent, void, void> {
    const { name, value, python } = candidate
    const config = await parseLab(JSON.stringify({ python, instruments: { [name]: value } }), {
      file,
    })

    const earlier = this.end()
    const own = new AbortController()
    const over = AbortSignal.any([own.signal, ...(left ? [left] : [])])
    const opened = Promise.withResolvers<ConnectedLab>()
    this.#present = own
    this.#closed = earlier.then(() => keepOpen(config, over, opened.resolve)).catch(opened.reject)

    try {
      yield* watch({ config, name, lab: await unlessAborted(opened.promise, over) }, over)
    } catch (error) {
      if (!over.aborted) throw error
    } finally {
      own.abort()
    }
  }

  /** Resolves when its instrument is free. */
  end(): Promise<void> {
    this.#present.abort()
    return this.#closed
  }
}

async function keepOpen(config: LabConfig, over: AbortSignal, onOpen: (lab: ConnectedLab) => void) {
  const scratch = await mkdtemp(join(tmpdir(), 'fiducial-trial-'))

  try {
    over.throwIfAborted()
    const lab = await connectLab(
      givingUp(config, over),
      join(scratch, 'trial.db'),
      [],
      clock,
      new Releases(),
    )
    onOpen(lab)

    await unlessAborted(new Promise(() => {}), over).catch(() => undefined)
    await lab.connections.disconnect([...lab.instruments.keys()], CLOSE_MS)
    await lab.close()
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 })
  }
}

/** Its driver gives up a try that is under way as soon as `signal` aborts. */
function givingUp(config: LabConfig, signal: AbortSignal): LabConfig {
  const instruments = config.instruments.map((each): InstrumentConfig => {
    return { ...each, connect: (context) => each.connect({ ...context, signal }) }
  })
  return { ...config, instruments }
}

async function* watch(connected: Connected, signal: AbortSignal): AsyncGenerator<TrialEvent> {
  const { connections, toolbox } = connected.lab
  const { name } = connected

  while (connections.connecting.has(name)) {
    yield { kind: 'progress', text: connections.offline.get(name) ?? '' }
    await clock.sleep(LOOK_MS, { signal })
  }
  yield { kind: 'found', findings: await findingsOf(connected) }

  while (!signal.aborted) {
    yield { kind: 'readbacks', readbacks: await readAll(toolbox.parameters) }
    await clock.sleep(LOOK_MS, { signal })
  }
}

async function findingsOf({ config, lab, name }: Connected): Promise<Findings> {
  const [instrument] = describeInstruments(config, lab)
  const problem = lab.connections.offline.get(name) ?? instrument?.offline
  if (problem || !instrument) throw new InputError(problem ?? `${name} is not an instrument.`)

  const offers = (await lab.instruments.get(name)?.offers?.()) ?? []
  const said = lab.log.lines.map(({ text }) => text)
  return {
    instrument,
    offers,
    remarks: said.filter((text) => !/^(Offline: |Online\.$)/.test(text)),
  }
}
