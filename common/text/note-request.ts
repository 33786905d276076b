/** Tells "Remember this: ..." from talk about remembering. The console and the engine share it. */

/** A request begins a sentence or a clause. "Do you remember this?" and "I remember" don't. */
const OPENING = String.raw`(?:^|(?<=[.!?;:,\n–—])|(?<=\s-)|\b(?=(?:and|but|please)\s))[ \t]{0,9}`
const COURTESY = String.raw`(?:(?:please|also|and|but|ok|okay|so|now|just|always),?\s+){0,3}`
const POLITELY = `(?<polite>(?:(?:can|could|will|would) you|I (?:want|need) you to) (?:please )?)?`
const VERB = String.raw`(?:remember(?: this\b| that\b|(?=\s?[:,]))|(?:keep|bear) (?:this |that )?in mind\b(?: that\b)?)`
const PURPOSE = String.raw`(?:,? (?:please|for (?:later|me|next time|the future))\b){0,2}`

const REQUEST = new RegExp(`${OPENING}${COURTESY}${POLITELY}(?<verb>${VERB})${PURPOSE}`, 'i')

/** Tells "Can you remember that z is 3?" from "Can you remember that scan?" */
const STATES_A_FACT = /^(the|our|my|we|it)\b|^[^?]*\b(is|are|has|have|needs?|must)\b/i

/** These are as often a caution for the work in hand: "Scan it, but keep in mind that it drifts." */
const FIGURE_OF_SPEECH = /in mind|remember$|^[^,]*\b(and|but) remember that$/i
const FOR_GOOD = /\b(always|for (later|next time|the future))\b/i

const CLAUSE_BREAK = /[.!?;:,]\s+|\n|\s[-–—]\s|\s(?=(?:and|but|so|then)\s)/i
const ORDER = new RegExp(
  String.raw`^(?:(?:and|but|so|then|now|next|first|ok|okay)\s+)*(?:please|let's|(?:can|could|will|would) you|` +
    'acquire|align|calibrate|cent(?:er|re)|check|close|continue|do|find|focus|get|give|go|image|' +
    'look|make|map|measure|move|open|optimi[sz]e|read|run|scan|search|set|show|start|stop|' +
    String.raw`survey|take|tell|track|try|use)\b(?! (?:is|are|was|has|needs?|drifts?)\b)`,
  'i',
)
const OF_THIS_WORK =
  /\b(?:(?:when|while|as|before) you|(?:for|during) this (?:run|scan)|for now)\b/i

/** What the message asks to have remembered, if anything. */
export function noteAskedFor(message: string): string | undefined {
  const text = message.replace(/\r\n?/g, '\n').trim()
  const match = REQUEST.exec(text)
  if (!match) return undefined

  const note = noteAround(match, text)
  return note && !isInPassing(match, text, note) ? note : undefined
}

/** A figure of speech asks for a note only in a message that does nothing but state the fact. */
function isInPassing(match: RegExpExecArray, text: string, note: string): boolean {
  const [request] = match
  const before = text.slice(0, match.index)
  const after = text.slice(match.index + request.length)

  const isAnnounced = /remember$/i.test(request) && !/^\s?,/.test(after)
  if (isAnnounced || FOR_GOOD.test(request) || !FIGURE_OF_SPEECH.test(request)) return false

  const isLast = !worded(after)
  const rest = isLast ? before : after
  const clauses = rest.split(CLAUSE_BREAK).map((clause) => clause.trim())
  const sentences = note.split(/(?<=[.!])\s+/).slice(1)

  return (
    (!isLast && worded(before) !== undefined) ||
    clauses.some((clause) => ORDER.test(clause)) ||
    sentences.some((sentence) => !STATES_A_FACT.test(sentence)) ||
    OF_THIS_WORK.test(rest) ||
    !(isLast || rest.trimEnd().endsWith(note) || match.groups?.polite)
  )
}

function noteAround(match: RegExpExecArray, text: string): string | undefined {
  const before = text.slice(0, match.index).trim()
  const after = text.slice(match.index + match[0].length)
  const { polite, verb = '' } = match.groups ?? {}

  // "Remember this: ..." takes all that follows. "... Remember this." takes what came before.
  if (/^\s*(:|[-–—]\s)/.test(after)) return worded(after.replace(/^\s*./, ''))
  if (/^\s*\?/.test(after) && !polite) return undefined
  if (/^[\s.!?]*$/.test(after)) return worded(before.replace(/[,;:–—-]$/, ''))

  const [paragraph = ''] = after.replace(/^[\s.,;!]+/, '').split(/\n\s*\n/)
  const isFact = polite && STATES_A_FACT.test(paragraph)
  const statement = withoutQuestions(isFact ? paragraph.replace('?', '.') : paragraph)

  // In "Remember this position", only a model can tell what is meant.
  const pointsAtNoun = /(this|remember that)$/i.test(verb) && /^ \p{L}/u.test(after)
  const words = statement.replace(/ for (later|next time)\b/i, '').split(/\s+/)
  if (pointsAtNoun && words.length < 3) return undefined

  const needsThis =
    pointsAtNoun && /this$/i.test(verb) && /^[a-z]+ (is|was|has|needs)\b/.test(statement)
  return worded(needsThis ? `this ${statement}` : statement)
}

/** "Remember that scan we did?" asks, and so does what follows a fact: "... What is z now?" */
function withoutQuestions(paragraph: string): string {
  const sentences = paragraph.trim().split(/(?<=[.!?])\s+/)
  const question = sentences.findIndex((sentence) => sentence.endsWith('?'))
  return sentences.slice(0, question < 0 ? undefined : question).join(' ')
}

function worded(text: string): string | undefined {
  return /[\p{L}\p{N}]/u.test(text) ? text.trim() : undefined
}
