// A script needs the package: run `npm install PATH` here, with the path of your copy of Fiducial.
import { join } from 'node:path'
import { openLab } from 'fiducial'

const lab = await openLab({ lab: join(import.meta.dirname, 'lab.yaml') })

lab.subscribe({
  onStepStart: ({ run, step }) => console.log(`${run.workflow}: step ${step} begins`),
  onStepEnd: ({ run, step }) => console.log(`${run.workflow}: step ${step} is done`),
  onError: ({ run }) => console.log(`${run.workflow} failed: ${run.error}`),
})

try {
  const run = await lab.run('ramp', { to: 320, steps: 2 }, { approve: 'all' })
  const { measurements } = await lab.record(run.id)

  for (const { position, values } of measurements) {
    console.log(`${position[0]?.value} K: ${Number(values[0]?.value).toFixed(0)} ohm`)
  }
  console.log(await lab.call('celsius', { kelvin: 320 }))
} finally {
  await lab.close()
}
