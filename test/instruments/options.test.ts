import { expect, test } from 'vitest'
import { FORM_KEYWORD } from '../../common/form-hints.ts'
import { drivers } from '../../instruments/drivers.ts'
import { jsonSchemaOf } from '../../main/executor/parse-input.ts'

test.each(Object.entries(drivers))('the form for %s explains each option', async (_name, load) => {
  const { properties } = jsonSchemaOf((await load()).options, { hints: true })

  for (const [key, option] of Object.entries(properties)) {
    expect(option.description, key).toBeTruthy()
    if (key.endsWith('Ms')) expect(option[FORM_KEYWORD].unit, key).toBe('ms')
  }
})
