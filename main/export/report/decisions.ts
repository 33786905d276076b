/** Who said, asked and allowed what, in order. */
import { countedWithCommas } from '../../../common/text/counted.ts'
import type { Message, MessageBody } from '../../store/message-records.ts'
import type { Answer, Authority, Call, Checkpoint, Question, Run } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import { RECORD_FILE } from '../file-names.ts'
import { type Content, markup } from '../formats/markup.ts'
import { type Event, inOrder, typed } from '../history.ts'
import type { Snapshot } from '../snapshot.ts'
import { inWords, moment } from './wording.ts'

type Entry = { readonly who: string; readonly what: Content; readonly at?: number | null }

/** A workflow's own call that went as approved is no decision, and a scan has thousands. */
const ROUTINE = `askedBy = 'workflow' AND status = 'succeeded' AND authority IS NOT 'approval'`

const IS_FIRST = 'step = (SELECT min(step) FROM checkpoints own WHERE own.run = checkpoints.run)'

const ASKERS = { operator: 'Operator', model: 'Model', workflow: 'Workflow', agent: 'Agent' }

const AUTHORITIES: Record<Authority, string> = {
  operator: "on the operator's own word",
  policy: "allowed by the lab's rules",
  grant: 'within what the run was granted',
  approval: 'approved by the operator',
}

const ANSWERS: Record<Exclude<Answer['kind'], 'text'>, string> = {
  approve: 'Approved',
  deny: 'Denied',
  happened: 'It happened',
  retry: 'Try it again',
  fail: 'Count it as failed',
  restore: 'Put them back',
  keep: 'Keep things as they are now',
}

export function* decisions(snapshot: Snapshot): Generator<Content> {
  const { store } = snapshot
  const routine = snapshot.count(store.calls, ROUTINE)
  const leftOut = `, with the ${countedWithCommas(routine, 'routine call')} of workflows that this leaves out`
  yield markup`<p class="muted">Times are UTC. ${RECORD_FILE} has every detail${routine > 0 && leftOut}.</p>
<table class="log"><thead><tr><th>Time</th><th>Run</th><th>Who</th><th>What</th></tr></thead><tbody>`

  const events = inOrder<Event>([
    typed('message', snapshot.rows(store.messages)),
    typed('call', snapshot.rows(store.calls, `NOT (${ROUTINE})`)),
    typed('question', snapshot.rows(store.questions)),
    typed('note', snapshot.rows(store.remarks)),
    typed('checkpoint', snapshot.rows(store.checkpoints, `name IS NOT NULL OR ${IS_FIRST}`)),
  ])

  let day = moment(snapshot.run.createdAt).slice(0, 10)
  for (const event of events) {
    for (const { who, what, at } of entriesOf(event, store)) {
      const [date = '', time] = moment(at ?? event.at).split(' ')
      const when = markup`${date !== day && markup`${date}<br>`}${time}`
      yield markup`<tr><td>${when}</td><td>${event.run}</td><td>${who}</td><td class="text">${what}</td></tr>`
      day = date
    }
  }
  yield markup`</tbody></table>`
}

function entriesOf(event: Event, store: Store): Entry[] {
  switch (event.type) {
    case 'message':
      return taskEntries(event, store) ?? messageEntries(event.body)
    case 'call':
      return [{ who: ASKERS[event.askedBy], what: callText(event) }]
    case 'question':
      return questionEntries(event)
    case 'note':
      return [{ who: 'Operator', what: [event.text, detail('A note')] }]
    case 'checkpoint':
      return checkpointEntries(event, store)
    case 'blackboard':
    case 'measurement':
    case 'model-call':
      return []
  }
}

/** A child conversation's first message is its parent's, and not the operator's. */
function taskEntries({ run, step, body }: Message, store: Store): Entry[] | undefined {
  const parent = step < 0 ? store.runs.get(run).parent : null
  return parent === null ? undefined : [{ who: `Run ${parent}`, what: body.text }]
}

function checkpointEntries({ id, run, step, name }: Checkpoint, store: Store): Entry[] {
  const isFirst = !store.checkpoints.first('run = ? AND step < ?', run, step)
  const named = { who: 'Operator', what: `Checkpoint ${id} is named “${name}”` }
  return [...(isFirst ? startEntries(store.runs.get(run), store) : []), ...(name ? [named] : [])]
}

/** A conversation begins with its first message, and a call, the operator's or an agent's, is its own entry. */
function startEntries({ id, title, parent, branchedFrom, policy }: Run, store: Store) {
  if (policy.remote) return []
  if (branchedFrom !== null) {
    return [{ who: 'Operator', what: `Branches from checkpoint ${branchedFrom}` }]
  }
  if (policy.ledBy !== 'workflow') return []

  const wasAsked = store.questions.first(`run = ? AND body ->> 'kind' = 'grant'`, id)
  const isUnasked = !wasAsked && store.grants.first('run = ?', id) !== undefined
  const how = isUnasked && detail("Allowed unasked, by the lab's rules or an earlier approval")
  return [{ who: parent === null ? 'Operator' : `Run ${parent}`, what: [`Starts: ${title}`, how] }]
}

/** A tool's message repeats what its call says. */
function messageEntries(body: MessageBody): Entry[] {
  if (body.role === 'tool') return []
  if (body.role === 'user') {
    const who =
      body.caller === undefined ? (body.author ?? 'Operator') : `${body.caller} (remote caller)`
    return [{ who, what: [body.text, framesOf(body)] }]
  }
  if (body.role === 'notice') return [{ who: 'Fiducial', what: body.text }]

  const text = body.text.trim()
  return text === '' ? [] : [{ who: 'Model', what: [text, detail(body.model)] }]
}

function callText(call: Call): Content {
  const { summary, status, authority, edited, asked, reason } = call
  const tone = status === 'succeeded' ? 'good' : 'attention'

  return [
    markup`${summary} <b class="${tone}">${status}</b>`,
    authority && detail(`${call.tool}, ${AUTHORITIES[authority]}`),
    edited && detail(`The operator changed it from: ${inWords(asked)}`),
    reason && detail(reason),
    framesOf(call),
  ]
}

function questionEntries({ text, body, status, answer, answeredAt }: Question): Entry[] {
  // Its call, just above, has said what was asked.
  if (body.kind === 'approval' && answer) {
    return [{ who: 'Operator', what: answerText(answer, `: ${text}`), at: answeredAt }]
  }

  const terms = body.kind === 'grant' ? body.lines : []
  const document = body.kind === 'gate' ? [body.document] : []
  const fate = { open: ['Not answered'], withdrawn: ['Withdrawn'], answered: [] }[status]

  const lead = body.kind === 'grant' || body.kind === 'approval' ? 'Asks for approval' : 'Asks'
  const what = [`${lead}: ${text}`, [...terms, ...document, ...fate].map(detail)]
  const asking = { who: 'Fiducial', what }
  return answer ? [asking, { who: 'Operator', what: answerText(answer), at: answeredAt }] : [asking]
}

function answerText(answer: Answer, subject = ''): Content {
  if (answer.kind === 'text') return answer.text

  const granted = answer.kind === 'approve' ? (answer.grant ?? []) : []
  return [
    markup`<b>${ANSWERS[answer.kind]}</b>${subject}`,
    answer.kind === 'deny' && answer.reason && detail(answer.reason),
    'byGrant' in answer && detail('Allowed beforehand, as a retake'),
    granted.map((term) => detail(`And for the rest of the run: ${inWords(term)}`)),
  ]
}

function framesOf({ frames }: { readonly frames: readonly number[] }): Content {
  return frames.length > 0 && detail(`Frame ${frames.join(', ')}`)
}

function detail(text: string): Content {
  return markup`<small>${text}</small>`
}
