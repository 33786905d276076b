import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { NoteIndex } from '../../../../main/assistant/knowledge/memory/note-index.ts'
import { scratchFolder } from '../../../support/scratch.ts'

const NOTES = {
  backlash: 'The sample stage has 3 µm of backlash, so approach from below.',
  xray: 'The X-ray shutter sticks when the hutch is cold.',
  focus: 'Best focus for the 20x objective is at z = 12.5 um.',
  zinc: 'Zinc maps need an exposure time of 200ms.',
  quoted: 'The "Siemens star" is in Müller\'s drawer (NOT the cupboard).',
  chinese: '探测器需要冷却三十分钟',
}

function indexed() {
  const index = new NoteIndex(join(scratchFolder(), 'notebook.sqlite'), 'lab')
  onTestFinished(() => index.close())
  for (const text of Object.values(NOTES)) index.save(text)

  const nameOf = ({ id }) => Object.keys(NOTES)[id - 1]
  return (text, reach = 'narrow') => index.search({ text, count: 5, reach }).map(nameOf)
}

test('a natural question finds its note, however a word is spelt or bent', () => {
  const recall = indexed()
  const questions = {
    'How much backlash does the stage have?': 'backlash',
    'what was 3um about': 'backlash',
    'Anything about the x-ray beam?': 'xray',
    xray: 'xray',
    'x ray': 'xray',
    'Why is it sticking?': 'xray',
    'Where were we focused last time?': 'focus',
    'focusing objectives': 'focus',
    'What dwell should I use for zinc on the new wafer that came in today?': 'zinc',
    '200 ms': 'zinc',
    'where is the "siemens star': 'quoted',
    muller: 'quoted',
    探测器要冷却多久: 'chinese',
  }

  const found = Object.keys(questions).map((question) => [question, recall(question).join()])
  expect(Object.fromEntries(found)).toEqual(questions)
})

test('an unrelated message recalls nothing', () => {
  const recall = indexed()
  const messages = [
    'What is the weather in Paris?',
    'What time is it?',
    'Where is the best place to have lunch at this time of day?',
    'Take an image of the sample.',
    'Move to 3',
    'Thanks, that is all.',
    '',
  ]
  expect(messages.flatMap((message) => recall(message))).toEqual([])
})

test('a search that was asked for does find an everyday word or a unit', () => {
  const search = indexed()
  expect(search('sample', 'usual')).toEqual(['backlash'])
  expect(search('μm', 'usual').toSorted()).toEqual(['backlash', 'focus'])
})

test('no text is a syntax error', () => {
  const search = indexed()
  const syntax = fc.constantFrom(...'" * ^ : ( ) - + { } NEAR AND OR NOT scope words \0'.split(' '))
  const part = fc.oneof(syntax, fc.string({ unit: 'binary' }))

  const findsZinc = (parts) => search(`${parts.join('')} zinc`, 'wide').includes('zinc')
  fc.assert(fc.property(fc.array(part), findsZinc), { seed: 1, numRuns: 300 })
})
