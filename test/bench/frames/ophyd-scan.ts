/** A scan point on ophyd's instant devices, through the bridge. */
import { blueskyScan, POINTS } from '../engine/scan.ts'
import { bridgePython } from '../peers/install.ts'
import { median, ms, noPython } from '../report.ts'
import { openLab } from './camera.ts'

const NAME = 'A scan point on ophyd.sim'
const TRIALS = 3

export default async function* ophydScan() {
  const python = bridgePython()
  if (!python) return yield noPython(NAME)

  // The devices are in memory. This keeps ophyd from loading EPICS, which broadcasts.
  process.env.OPHYD_CONTROL_LAYER = 'dummy'
  const bl = { driver: 'ophyd', module: 'ophyd.sim', devices: ['motor', 'det'] }
  const lab = await openLab({ python, instruments: { bl }, limits: { 'bl.motor': [-1, 2] } })
  const axes = [{ parameter: 'bl.motor', from: 0, to: 1, points: POINTS }]
  const scan = () => lab.api.start({ workflow: 'scan', input: { axes, measure: 'bl.det' } })
  const ours = []
  const theirs = []

  for (let trial = 0; trial < TRIALS; trial++) {
    ours.push((await lab.time(scan)) / POINTS)
    theirs.push(blueskyScan(python))
  }
  const stored = lab.engine.store.measurements.where('mark IS NULL').length
  await lab.close()
  if (stored !== TRIALS * POINTS) throw new Error(`${stored} good points were stored.`)

  const [figure, peer] = [median(ours), median(theirs.map(({ pointMs }) => pointMs))]
  yield {
    name: NAME,
    figure: ms(figure),
    peer: `Bluesky ${theirs[0].version} ${ms(peer)}`,
    target: 'no slower',
    met: figure <= peer,
  }
}
