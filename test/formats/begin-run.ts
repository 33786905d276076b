/** Begins a workflow's unfinished run in the working folder, and is killed in the middle of it. */
import { resolve } from 'node:path'
import { createRouterClient } from '@orpc/server'
import { remoteRequest } from '../../main/assistant/conversation/remote-request.ts'
import { openEngine } from '../../main/lab/engine.ts'
import { readLab } from '../../main/lab/file/read-lab.ts'
import { createRouter } from '../../main/server/router.ts'
import { UNFINISHED } from './jobs.ts'
import { runToCompletion } from './operator.ts'

const [workflow] = process.argv.slice(2)
const [input, calls] = UNFINISHED[workflow]
const engine = await openEngine(await readLab('lab.yaml'), resolve('experiment.db'))
const { store, tasks } = engine

const succeeded = () => store.calls.where(`status = 'succeeded'`).length
const last = succeeded() + calls
store.onCommit(() => {
  if (succeeded() >= last) process.kill(process.pid, 'SIGKILL')
})

function receive() {
  const ids = { caller: input.caller, taskId: 'task', contextId: 'context', messageId: 'message' }
  return tasks.receive({ workflow: remoteRequest, input }, ({ id }) => {
    store.remoteTasks.insert({ run: id, ...ids })
  })
}

const { id } = workflow === remoteRequest.name ? receive() : await tasks.start(workflow, input)
const { status, error } = await runToCompletion(createRouterClient(createRouter(engine)), id)
throw new Error(`${workflow} was ${status} before it could be killed. ${error ?? ''}`)
