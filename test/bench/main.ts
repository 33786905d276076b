/** `npm run bench [group...]`. Exits with 1 if a target is not met. */
import { availableParallelism, cpus, loadavg } from 'node:os'
import { printRow } from './report.ts'

/** A group is an async generator of rows. A name also selects the groups below it. */
const groups = {
  'engine/rounds': () => import('./engine/rounds.ts'),
  'engine/images': () => import('./engine/images.ts'),
  'engine/kill': () => import('./engine/kill.ts'),
  'engine/stop': () => import('./engine/stop.ts'),
  'engine/start': () => import('./engine/start.ts'),
  'engine/resume': () => import('./engine/resume.ts'),
  'engine/scan': () => import('./engine/scan.ts'),
  'console/long-run': () => import('./console/long-run.ts'),
  'console/open': () => import('./console/open.ts'),
  'console/stage-map': () => import('./console/stage-map.ts'),
  'console/frame': () => import('./console/frame.ts'),
  'console/trace': () => import('./console/trace.ts'),
  'frames/live': () => import('./frames/live.ts'),
  'frames/store': async () => ({ default: (await import('./frames/rates.ts')).store }),
  'frames/scan': async () => ({ default: (await import('./frames/rates.ts')).scan }),
  'frames/series': async () => ({ default: (await import('./frames/rates.ts')).series }),
  'frames/survey': async () => ({ default: (await import('./frames/rates.ts')).survey }),
  'frames/memory': () => import('./frames/memory.ts'),
  'frames/stop': () => import('./frames/stop.ts'),
  'frames/ophyd': () => import('./frames/ophyd-scan.ts'),
  'long-scan': () => import('./long-scan.ts'),
  soak: () => import('./soak/soak.ts'),
  flows: () => import('./flows/flows.ts'),
  export: () => import('./export/export.ts'),
  'export/stacks': () => import('./export/stacks.ts'),
  memory: () => import('./memory/recall.ts'),
  serial: () => import('./serial.ts'),
  'autofocus/clean': () => import('./autofocus/autofocus.ts'),
  'autofocus/flawed': async () => ({ default: (await import('./autofocus/autofocus.ts')).flawed }),
  'adaptive-scan': () => import('./adaptive-scan.ts'),
  calibrate: () => import('./calibrate.ts'),
  survey: () => import('./survey.ts'),
  'map/ashlar': async () => ({ default: (await import('./large-map/large-map.ts')).besideAshlar }),
  'map/large': async () => ({ default: (await import('./large-map/large-map.ts')).large }),
  registration: () => import('./registration/registration.ts'),
  track: () => import('./track.ts'),
  objects: () => import('./objects.ts'),
  optimize: () => import('./optimize/optimize.ts'),
  'roi-search': () => import('./roi-search/search.ts'),
}

const names = Object.keys(groups)
const asked = process.argv.slice(2)
const selects = (word, name) => name === word || name.startsWith(`${word}/`)

const unknown = asked.find((word) => !names.some((name) => selects(word, name)))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${names.join(', ')}.`)
  process.exit(2)
}

console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, ${process.platform}, ` +
    `Node ${process.versions.node}, load ${loadavg()[0].toFixed(1)}`,
)

for (const name of names) {
  if (asked.length > 0 && !asked.some((word) => selects(word, name))) continue

  console.log(`\n${name}`)
  for await (const row of (await groups[name]()).default()) {
    printRow(row)
    if (!row.met) process.exitCode = 1
  }
}
