import { expect, test } from 'vitest'
import { epics } from '../../instruments/epics/epics.ts'
import { jsonSchemaOf } from '../../main/executor/parse-input.ts'
import { namedItems } from '../../renderer/setup/named-items.ts'

test("offers a driver's parameters as a list, and takes them back by name", () => {
  const { schema, toForm, fromForm } = namedItems(jsonSchemaOf(epics.options))
  const options = { addresses: ['ioc'], parameters: { z: { motor: 'm1' }, t: { pv: 'T' } } }
  const draft = toForm(options)

  expect(schema.properties.parameters.type).toBe('array')
  expect(draft.parameters[0]).toEqual({ Name: 'z', motor: 'm1' })
  expect(fromForm(draft)).toEqual(options)
  expect(() => fromForm({ parameters: [{ Name: 'z' }, { Name: 'z' }] })).toThrow(/same name/)
})
