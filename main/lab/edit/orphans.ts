/** An instrument can't leave the lab while other lines name it. None of those is ever removed unasked. */
import { InputError } from '../../../common/errors.ts'
import { asObject, type Json, type JsonObject } from '../../../common/json.ts'
import { instrumentOf } from '../../executor/lab-parameter.ts'

export function checkNothingOrphaned(before: JsonObject, after: JsonObject): void {
  const staying = instrumentsIn(after)

  for (const name of instrumentsIn(before).filter((each) => !staying.includes(each))) {
    const steps = stepsToFree(name, after)
    if (steps.length > 0) {
      throw new InputError(
        `${name} is still needed. First ${steps.join('; ')}. Nothing was changed.`,
      )
    }
  }
}

function instrumentsIn({ instruments, mcpServers }: JsonObject): string[] {
  const entries = Object.entries({ ...asObject(instruments), ...asObject(mcpServers) })
  return entries.filter(([, entry]) => asObject(entry).disabled !== true).map(([name]) => name)
}

function stepsToFree(instrument: string, lab: JsonObject): string[] {
  const isIts = (id: Json | undefined) => typeof id === 'string' && instrumentOf(id) === instrument
  const keysOf = (section: string) => Object.keys(asObject(lab[section])).filter(isIts)
  const listed = (list: Json | undefined) => (Array.isArray(list) ? list : [])

  const watched = listed(lab.interlocks).map((each) => asObject(each).parameter)
  const byHand = {
    maxStep: keysOf('maxStep'),
    approval: keysOf('approval'),
    interlocks: watched.filter(isIts),
    a2a: listed(asObject(lab.a2a).tools).filter(isIts),
  }
  const users = Object.entries(asObject(lab.instruments)).filter(([, entry]) => {
    const { server, camera, x, y } = asObject(entry)
    return [server, camera, x, y].some(isIts)
  })

  return [
    ...keysOf('limits').map((id) => `remove the limit on ${id}, under Limits`),
    ...keysOf('safeState').map((id) => `remove the safe value of ${id}, under Safe state`),
    ...users.map(([name]) => `change or remove ${name}, which is made of it, under Instruments`),
    ...Object.entries(byHand)
      .filter(([, ids]) => ids.length > 0)
      .map(([section, ids]) => `take ${ids.join(', ')} out of ${section}, in an editor`),
  ]
}
