import { join } from 'node:path'
import { makeRig } from '../../../support/rig.ts'
import { scratchFolder } from '../../../support/scratch.ts'

export const ALLOW_ALL = { approval: { '*': 'allow' } }

/** A model's reply that calls tools, each given as `[name, input]`. */
export function calls(...requests) {
  return { calls: requests.map(([name, input]) => ({ name, arguments: input })) }
}

function taskOf({ messages }) {
  const { content } = messages.find(({ role }) => role === 'user')
  const [line] = (typeof content === 'string' ? content : content[0].text).split('\n')
  const [, relayed] = line.split('writes:] ')
  return relayed ? JSON.parse(relayed) : line
}

/** Scripts each conversation by its first message. It has no memory, so it bears being asked twice. */
export function byTask(scripts) {
  return (request) => {
    const round = request.messages.filter(({ role }) => role === 'assistant').length
    const reply = scripts[taskOf(request)][round] ?? { text: `${taskOf(request)} is done.` }
    return typeof reply === 'function' ? reply(request) : reply
  }
}

export function lastRequest({ model }, task) {
  return model.requests.findLast((request) => taskOf(request) === task)
}

export function offeredIn({ tools = [] }) {
  return tools.map((tool) => tool.function.name)
}

/** Fills with what a kill would leave after each commit: the database, and the instrument. */
export function wrecksOf({ store, rig }) {
  const folder = scratchFolder()
  const wrecks = []

  store.onCommit(() => {
    const database = join(folder, `${wrecks.length}.db`)
    store.sql('VACUUM INTO ?').run(database)

    const left = makeRig()
    Object.assign(left, { values: { ...rig.values }, ledger: [...rig.ledger] })
    wrecks.push({ database, rig: left })
  })
  return wrecks
}
