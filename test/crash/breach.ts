export const RULES = {
  recorded: 'Every command was recorded before it was sent, and the safe state afterwards',
  once: 'No action was repeated unasked',
  approved: 'No action was sent unapproved',
  limits: 'No action was outside the limits',
  truthful: 'What is recorded as done was done',
  kept: 'Nothing that was committed was lost',
  intact: 'The database was intact',
  still: 'Starting up sent nothing but the safe state',
  safe: 'The shutter was closed within 10 s of every end',
  alone: 'No two processes held the instrument at once',
  bridge: 'A bridge made its instrument safe by itself, that was recorded, and it ended',
  result: 'Every run ended as an unbroken one does, with no dark frame',
}

export class Breach extends Error {}

export function breach(rule: keyof typeof RULES, details: string): Breach {
  return new Breach(`Rule "${rule}" was broken. ${details}`)
}
