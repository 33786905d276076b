import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { microManager } from '../../instruments/bridge/micro-manager.ts'
import { openLab } from './open-lab.ts'
import { bridgePython } from './peers.ts'
import { scratchFolder } from './scratch.ts'

/** The example lab's configuration: beads at 1 um a pixel, in focus at z = 0. */
export const BEADS = readFileSync('resources/labs/micro-manager/demo.cfg', 'utf8')

/** The same, with a sensor of this many pixels each way. */
export function beads(size, ...lines) {
  const sensor = ['X', 'Y'].map((axis) => `Property,Camera,OnCameraCCD${axis}Size,${size}`)
  return [BEADS, ...sensor, ...lines].join('\n')
}

/** SequenceTester's devices, whose camera writes into its pixels all that they were sent. */
export function witnessed(...lines) {
  const devices = ['TCamera', 'TShutter', 'TXYStage', 'TZStage', 'TSwitcher', 'TAutofocus']
  return [
    'Device,THub,SequenceTester,THub',
    ...devices.flatMap((it) => [`Device,${it},SequenceTester,${it}`, `Parent,${it},THub`]),
    'Property,TCamera,ImageMode,MachineReadable',
    'Property,TCamera,ImageWidth,128',
    'Property,TCamera,ImageHeight,128',
    'Property,Core,Initialize,1',
    'Property,Core,Focus,TZStage',
    ...lines,
  ].join('\n')
}

/** A real engine whose `scope` is this configuration. `scope` has its further keys. */
export async function openScope(context, text, { scope = {}, keys = {}, ...options } = {}) {
  const python = bridgePython(context)
  const config = join(scratchFolder(), 'scope.cfg')
  writeFileSync(config, text)

  const instruments = { scope: { driver: 'micro-manager', config, ...scope }, ...keys.instruments }
  let instrument = null
  const connect = async (...given) => (instrument = await microManager.connect(...given))
  const drivers = { 'micro-manager': async () => ({ ...microManager, connect }) }
  const lab = await openLab({ ...options, drivers, keys: { python, ...keys, instruments } })

  async function ended({ id }) {
    const isBusy = () => ['running', 'queued'].includes(lab.store.runs.get(id).status)
    await expect.poll(isBusy, { interval: 5, timeout: 120_000 }).toBe(false)
    return lab.store.runs.get(id)
  }

  /** The call's row, however it ended. */
  async function attempt(tool, input = {}) {
    return lab.calls(await ended(await lab.api.call({ tool: `scope.${tool}`, input }))).at(-1)
  }

  async function call(tool, input) {
    const { status, reason, result } = await attempt(tool, input)
    expect({ status, reason }).toEqual({ status: 'succeeded', reason: null })
    return result
  }

  return {
    ...lab,
    ended,
    attempt,
    call,
    set: (targets) => call('set', targets),
    read: (...parameters) => call('read', parameters.length > 0 ? { parameters } : {}),
    snap: async (field) => lab.store.frames.load((await call('acquire_image', field)).frame),
    /** Asks the driver, which a call that is under way doesn't hold up. */
    async peek(name) {
      return (await instrument.parameters[name].read()).value
    },

    async run(workflow, input) {
      const { status, error, result } = await ended(await lab.approved(workflow, input))
      expect({ workflow, status, error }).toEqual({ workflow, status: 'completed', error: null })
      return result
    },
  }
}

const DECODE = `
import json, sys, numpy
from pymmcore_plus.seq_tester import decode_image
images = numpy.frombuffer(sys.stdin.buffer.read(), numpy.uint8).reshape(int(sys.argv[1]), -1)
told = lambda it: f"{it.device}.{it.property}" + ("" if it.value is None else f"={it.value}")
histories = [decode_image(image).history for image in images]
print(json.dumps([[told(it) for it in each if it.property != "Busy"] for each in histories]))
`

/** For each of SequenceTester's frames, what its devices were sent since the one before. */
export function historiesIn(context, frames) {
  const input = Buffer.concat(frames.map(({ channels }) => channels[0].pixels))
  const args = ['-c', DECODE, String(frames.length)]
  return JSON.parse(execFileSync(bridgePython(context), args, { input, encoding: 'utf8' }))
}
