/** `node test/formats/make.ts NUMBER` makes a new kept set with this version of Fiducial. */
import { execFile } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import Sqlite from 'better-sqlite3'
import sharp from 'sharp'
import { rememberExperiment } from '../../main/lab/experiments.ts'
import { hostEngine } from '../../main/server/host.ts'
import { nameExperiment } from '../../main/store/experiment.ts'
import { Store } from '../../main/store/store.ts'
import { contentsOf } from './contents.ts'
import { FIELD, FINISHED, FLOW, LAB, UNFINISHED } from './jobs.ts'
import { serveModel } from './model.ts'
import { runToCompletion } from './operator.ts'

/** Where the set seems to have been made, so that it names no folder of this computer. */
const ELSEWHERE = '/beamline/kept-experiment'

const [number = ''] = process.argv.slice(2)
const target = join(import.meta.dirname, number)
if (!/^\d+$/.test(number) || fs.existsSync(target)) throw new Error('Give a number that is new.')

const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'fiducial-kept-')))
const [lab, db] = ['lab.yaml', 'experiment.db'].map((name) => join(folder, name))
const model = await serveModel()
Object.assign(process.env, { FIDUCIAL_HOME: folder, KEPT_MODEL_URL: model.url })

try {
  fs.mkdirSync(join(folder, 'flows'))
  fs.writeFileSync(lab, LAB)
  fs.writeFileSync(join(folder, 'flows/night.yaml'), FLOW)
  rememberExperiment({ lab, database: db }, { lab, database: db })

  await withEngine(finishRuns)
  await describeSample()
  for (const workflow of Object.keys(UNFINISHED)) await beginRun(workflow)
  await withEngine(leaveApproval)

  moveElsewhere()
  const contents = await withEngine((host) => contentsOf(host, folder))
  publish({ madeAt: Date.now(), contents })
} finally {
  model.close()
  fs.rmSync(folder, { recursive: true })
}

async function withEngine(work) {
  const host = await hostEngine({ lab, db })
  return work(host).finally(() => host.close())
}

async function finishRuns({ api }) {
  async function finish(begun) {
    const { status, error } = await runToCompletion(api, (await begun).id)
    if (status !== 'completed') throw new Error(error)
  }

  await finish(api.call({ tool: 'scope.acquire_image', input: FIELD }))
  await finish(api.start({ workflow: 'calibrate', input: FINISHED }))
  await finish(api.start({ workflow: 'chat', input: { message: 'Step through focus' } }))
  await finish(api.call({ tool: 'position.save', input: { name: 'Star' } }))
  await finish(api.call({ tool: 'memory.save', input: { text: 'The star is at the origin.' } }))
}

/** Names the experiment, and saves its first frame as a file for runs to refer to. */
async function describeSample() {
  const store = new Store(db)
  nameExperiment(store, { name: 'Kept', sample: 'Siemens star' })
  const { width, height, channels } = await store.frames.load(1)
  store.close()

  const grey = Uint8ClampedArray.from(channels[0].pixels, (value) => value / 5)
  const image = sharp(grey, { raw: { width, height, channels: 1 } })
  await image.toFile(join(folder, 'flows/star.png'))
}

async function beginRun(workflow) {
  const args = [join(import.meta.dirname, 'begin-run.ts'), workflow]
  const death = await promisify(execFile)(process.execPath, args, { cwd: folder }).catch((it) => it)
  if (death.stderr) throw new Error(death.stderr)
}

async function leaveApproval({ api }) {
  await api.start({ workflow: 'chat', input: { message: 'Step through focus' } })
  while ((await api.overview()).questions.length === 0) await sleep(20)
}

function moveElsewhere() {
  const sqlite = new Sqlite(db)
  sqlite.prepare('UPDATE runs SET folder = replace(folder, ?, ?)').run(folder, ELSEWHERE)
  sqlite.prepare('UPDATE checkpoints SET state = replace(state, ?, ?)').run(folder, ELSEWHERE)
  sqlite.exec('VACUUM').close()

  const choices = join(folder, 'choices.json')
  fs.writeFileSync(choices, fs.readFileSync(choices, 'utf8').replaceAll(folder, ELSEWHERE))
}

/** The tokens and addresses in the data folder are left behind. */
function publish(expected) {
  const isKept = (path) => !/[\\/](agents|engines)$/.test(path)
  fs.writeFileSync(join(folder, 'expected.json'), `${JSON.stringify(expected, null, 1)}\n`)

  for (const name of fs.readdirSync(folder, { recursive: true })) {
    const path = join(folder, name)
    const isTold = fs.statSync(path).isFile() && fs.readFileSync(path).includes(folder)
    if (isTold) throw new Error(`${name} holds a path of this computer.`)
  }
  fs.cpSync(folder, target, { recursive: true, filter: isKept })
}
