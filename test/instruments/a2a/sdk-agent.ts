import { once } from 'node:events'
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk'
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server'
import { jsonRpcHandler, restHandler, UserBuilder } from '@a2a-js/sdk/server/express'
import express from 'express'
import { onTestFinished } from 'vitest'

/**
 * An agent on the SDK's own server. `work({ status, artifact, message })` does each task, and
 * `card(url)` gives what differs on its card.
 */
export async function sdkAgent(work, { card = () => ({}), port = 0, ignoresCancel = false } = {}) {
  const seen = { messages: [], cancelled: [], authorizations: [] }
  const app = express()
  const server = app.listen(port, '127.0.0.1')
  await once(server, 'listening')

  const url = `http://127.0.0.1:${server.address().port}`
  const supportedInterfaces = [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }]
  const served = {
    name: 'Diffraction',
    description: 'Indexes patterns.',
    version: '1',
    skills: [{ id: 'index', name: 'Index', description: 'Finds the unit cell.', tags: [] }],
    capabilities: { streaming: true },
    supportedInterfaces,
    ...card(url),
  }
  const tasks = new Map()

  const executor = {
    async execute({ taskId, contextId, userMessage: message }, bus) {
      const tools = publisher(bus, { taskId, contextId })
      const status = { state: 'TASK_STATE_WORKING' }
      seen.messages.push(message)
      tasks.set(taskId, tools)

      bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status })))
      await work({ ...tools, message })
    },
    async cancelTask(taskId) {
      seen.cancelled.push(taskId)
      if (!ignoresCancel) tasks.get(taskId).status('CANCELED')
    },
  }

  const known = AgentCard.fromJSON(served)
  const requestHandler = new DefaultRequestHandler(known, new InMemoryTaskStore(), executor)
  const options = { requestHandler, userBuilder: UserBuilder.noAuthentication }

  app.use((request, _response, next) => {
    seen.authorizations.push(request.headers.authorization)
    next()
  })
  app.get('/.well-known/agent-card.json', (_request, response) => response.json(served))
  app.use('/rest', restHandler(options))
  app.use(jsonRpcHandler(options))

  const drop = () => server.closeAllConnections()
  function close() {
    server.close()
    drop()
  }

  onTestFinished(close)
  return { url, ...seen, drop, close }
}

function publisher(bus, ids) {
  return {
    status(state, text) {
      const message = text && { messageId: text, role: 'ROLE_AGENT', parts: [{ text }] }
      const status = { state: `TASK_STATE_${state}`, message }
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })))
    },
    artifact(artifactId, parts, append = false) {
      const event = { ...ids, artifact: { artifactId, parts }, append }
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(event)))
    },
  }
}
