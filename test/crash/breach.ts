export const RULES = {
  recorded: 'Every command was recorded before it was sent',
  once: 'No action was repeated unasked',
  approved: 'No action was sent unapproved',
  limits: 'No action was outside the limits',
  truthful: 'What is recorded as done was done',
  kept: 'Nothing that was committed was lost',
  intact: 'The database was intact',
  still: 'An engine sent nothing until it was told to go on',
  result: 'Every run ended as an unbroken one does',
}

export class Breach extends Error {}

export function breach(rule: keyof typeof RULES, details: string): Breach {
  return new Breach(`Rule "${rule}" was broken. ${details}`)
}
