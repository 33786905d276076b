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
  ['Keep in mind that x drifts. It settles in 20 min.', 'x drifts. It settles in 20 min.'],
  ['Remember that x drifts at first. Where is x?', 'x drifts at first.'],
  ['Please keep in mind that focus is at 3 um, and x at 2.', 'focus is at 3 um, and x at 2.'],
  ['keep in mind the lamp is old', 'the lamp is old'],
  ['Keep this in mind: the lamp is old', 'the lamp is old'],
  ['Take an image, and keep in mind for next time: the lamp is old.', 'the lamp is old.'],
  ['Take an image. Remember this: the lamp is old.', 'the lamp is old.'],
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
  'Take an image, and keep in mind that the lamp is old.',
  'Find the star. Keep in mind that the sample is fragile.',
  'Scan z, but bear in mind: it drifts',
  'Keep in mind that the sample is fragile. Take one image.',
  'Keep in mind that the sample is fragile. Raster the edge.',
  'Keep in mind the sample is fragile and take one image',
  'keep in mind it bleaches, so use a short exposure',
  'Keep in mind: it bleaches.\r\nFocus on the star.',
  'Keep in mind that x drifts. Where is x?',
  'Keep in mind the dose while you search.',
  'Keep in mind that it bleaches.\n\nRaster the edge.',
  'Take one image. It bleaches, keep that in mind.',
  'Focus on the star. Remember, it bleaches.',
  'Focus on the star, but remember that it bleaches.',
  'Remember to close the shutter.',
  'Remember this position.',
  'Remember this spot for later',
  'Remember this.',
])('%j asks for none', (message) => {
  expect(noteAskedFor(message)).toBeUndefined()
})
