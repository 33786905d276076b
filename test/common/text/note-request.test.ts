import { expect, test } from 'vitest'
import { noteAskedFor } from '../../../common/text/note-request.ts'

test.each([
  ['Remember this: the shutter sticks.', 'the shutter sticks.'],
  ['REMEMBER THIS - the shutter sticks', 'the shutter sticks'],
  ['remember this, the shutter sticks', 'the shutter sticks'],
  ['Remember this. The shutter sticks.', 'The shutter sticks.'],
  ['Remember this the shutter sticks', 'the shutter sticks'],
  ['Remember this sample is fragile', 'this sample is fragile'],
  ['Remember this for later:\r\nz is 3.5 um.\r\n\r\nx is 2.', 'z is 3.5 um.\n\nx is 2.'],
  ['Remember: never home with a sample in', 'never home with a sample in'],
  ['Please remember that focus is at 3 um.', 'focus is at 3 um.'],
  ['Could you remember that focus is at 3 um?', 'focus is at 3 um.'],
  [
    'Keep in mind that x drifts. It settles in 20 min. Where is x?',
    'x drifts. It settles in 20 min.',
  ],
  ['keep in mind the lamp is old', 'the lamp is old'],
  ['Keep this in mind: the lamp is old', 'the lamp is old'],
  ['Take an image, and keep in mind that the lamp is old.', 'the lamp is old.'],
  ['The lamp is old. Remember this.', 'The lamp is old.'],
  ['The lamp is old, keep that in mind!', 'The lamp is old'],
  ['The lamp is old. Can you remember that?', 'The lamp is old.'],
])('%j asks for a note', (message, note) => {
  expect(noteAskedFor(message)).toBe(note)
})

test.each([
  'Do you remember this?',
  'Do you remember this: the shutter sticks?',
  'Remember this?',
  'Remember that scan we did yesterday?',
  'Can you remember that scan we did yesterday?',
  'I remember that the shutter stuck.',
  "Don't remember this: it is a test.",
  'What should I keep in mind when focusing?',
  'Remember to close the shutter.',
  'Remember this position.',
  'Remember this spot for later',
  'Remember this.',
])('%j asks for none', (message) => {
  expect(noteAskedFor(message)).toBeUndefined()
})
