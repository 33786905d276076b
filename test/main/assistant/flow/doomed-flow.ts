/** Runs a flow on a rig that keeps its ledger in a file, and dies as the rig does `fatal`. */
import { writeFileSync } from 'node:fs'
import { openEngine } from '../../../../main/lab/engine.ts'
import { parseLab } from '../../../../main/lab/file/read-lab.ts'
import { makeRig } from '../../../support/rig.ts'

const { database, lab, file, memory, fatal } = JSON.parse(process.argv[2])
const rig = makeRig()

function note() {
  writeFileSync(memory, JSON.stringify({ values: rig.values, ledger: rig.ledger }))
  if (rig.ledger.at(-1) === fatal) process.kill(process.pid, 'SIGKILL')
}

rig.on.expose = async () => note()
rig.on.write = async (name, target) => {
  rig.values[name] = target
  note()
}

const config = await parseLab(JSON.stringify(lab), { drivers: { rig: async () => rig.driver } })
const engine = await openEngine(config, database)
await engine.tasks.start('flow', { file })
await engine.idle()
await engine.close()
