/** Runs a workflow, approving it, and kills its own process after so many `acts` or `frames`. */
import { openEngine } from '../../main/lab/engine.ts'
import { parseLab } from '../../main/lab/file/read-lab.ts'

const { database, lab, workflow, input, acts, frames } = JSON.parse(process.argv[2])
const engine = await openEngine(await parseLab(JSON.stringify(lab)), database)

engine.store.onCommit(() => {
  const succeeded = engine.store.calls.where(`effect = 'act' AND status = 'succeeded'`)
  const isDue = frames
    ? engine.store.frames.where('true').length >= frames
    : succeeded.length >= acts
  if (isDue) process.kill(process.pid, 'SIGKILL')
})

await engine.tasks.start(workflow, input)
await engine.idle()
await engine.tasks.answer(engine.store.questions.open()[0].id, { kind: 'approve' })
await engine.idle()
await engine.close()
