/** Reading the instrument's ledger beside the database's calls. */

/** A call that takes longer is taken to have hung. */
export const HUNG_AFTER_MS = 2000

const TOOLS = { move: 'scope.set', exposure: 'scope.acquire_image', dose: 'scope.dose' }

/** The call that was committed as started when this command arrived, and that says the same. */
export function callBehind({ kind, input, started }) {
  return started.find(({ tool, sent }) => {
    return tool === TOOLS[kind] && Object.keys(input).every((key) => sent[key] === input[key])
  })
}

/** No job closes the shutter, so that is the guard's doing. */
export function isSafeState({ input }) {
  return input.shutter === 'closed'
}

export function entriesOf({ id }, ledger) {
  return ledger.filter((entry) => callBehind(entry)?.id === id)
}

/** A set is one command for each of its parameters. */
export function hasHappened({ tool, sent }, entries) {
  const commands = tool === TOOLS.move ? Object.keys(sent).length : 1
  return entries.filter(({ isComplete }) => isComplete).length >= commands
}

export function describeEntry({ kind, input }) {
  return `The ${kind} ${JSON.stringify(input)}`
}
