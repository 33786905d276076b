/** "Save as skill": a SKILL.md made from a run's record alone, for the operator to edit. */
import { stringify } from 'yaml'
import { InputError } from '../../../../common/errors.ts'
import type { Json } from '../../../../common/json.ts'
import { oneLine, shortened } from '../../../../common/text/shorten.ts'
import { lineageOf, rowsIn } from '../../../store/lineage.ts'
import type { Call, Run } from '../../../store/records.ts'
import type { Store } from '../../../store/store.ts'
import { nameLike } from './skill-file.ts'

type Step = {
  readonly at: number
  readonly summary: string
  readonly tool: string
  readonly input: Json
  readonly result: Json
}

const MOST_STEPS = 40
const MOST_REMARKS = 10
const LONGEST_QUOTE = 1000
const LONGEST_RESULT = 300
const NAME_WORDS = 5

const CAUTION =
  'These values worked once. Check positions, ranges and frame ids against the present sample ' +
  'and limits before you use them.'

export function draftSkill(store: Store, id: number): string {
  const run = store.runs.get(id)
  if (run.status !== 'completed') {
    throw new InputError(`Run ${id} is ${run.status}. A skill is drafted from a completed run.`)
  }

  const isDialogue = run.policy.ledBy === 'model'
  const lineage = lineageOf(store, id)
  const calls =
    isDialogue || run.policy.ledBy === 'operator' ? rowsIn(store.calls, lineage) : undefined
  const bodies = rowsIn(store.messages, lineage).map(({ body }) => body)

  const children = lineage.flatMap(({ run: parent }) => {
    return store.runs.where(`parent = ? AND status = 'completed' ORDER BY id`, parent)
  })
  const steps = calls
    ? [...calls.filter(isStep).map(stepOfCall), ...children.map(stepOfRun)]
    : [stepOfRun(run)]

  const asked = bodies.flatMap((body) => (body.role === 'user' && body.text ? [body.text] : []))
  const report = bodies.findLast((body) => body.role === 'assistant' && body.text)?.text
  const setbacks = (calls ?? []).filter(isSetback).map(({ summary, status, reason }) => {
    return `- ${oneLine(summary)}: ${status}. ${shortened(oneLine(reason ?? ''), LONGEST_RESULT)}`
  })

  return [
    frontMatterOf(oneLine(run.title).replace(/^\/skill /i, '')),
    ...section('What was asked', asked.slice(0, MOST_REMARKS).map(quoted)),
    ...section('Steps', describeSteps(steps.sort((a, b) => a.at - b.at))),
    ...section('What did not work', [...new Set(setbacks)].slice(0, MOST_REMARKS)),
    ...section('How it ended', report ? [quoted(report)] : []),
  ]
    .join('\n\n')
    .concat('\n')
}

function frontMatterOf(title: string): string {
  const name = nameLike(title).split('-').slice(0, NAME_WORDS).join('-')
  const description = `Use for a task like this one. ${shortened(title, LONGEST_RESULT)}`
  return `---\n${stringify({ name, description }, { lineWidth: 0 })}---`
}

/** Looking things up is no part of a procedure, and what was read is not the skill's to repeat. */
function isStep({ status, tool }: Call): boolean {
  return status === 'succeeded' && !/^(skill|memory|documents|web)\./.test(tool)
}

function isSetback({ status }: Call): boolean {
  return status === 'refused' || status === 'denied' || status === 'failed'
}

function stepOfCall({ at, summary, tool, asked, sent, edited, result }: Call): Step {
  return { at, summary, tool, input: edited ? sent : asked, result }
}

function stepOfRun({ createdAt, title, workflow, input, result }: Run): Step {
  return { at: createdAt, summary: title, tool: workflow, input, result }
}

function describeSteps(steps: readonly Step[]): string[] {
  if (steps.length === 0) return ['The run called no tool. Write the steps here.']

  const described = steps.slice(0, MOST_STEPS).map(({ summary, tool, input, result }, index) => {
    return [
      `${index + 1}. ${oneLine(summary)}`,
      `\`\`\`yaml\n${tool}: ${JSON.stringify(input)}\n\`\`\``,
      `It gave ${shortened(JSON.stringify(result), LONGEST_RESULT)}`,
    ].join('\n\n')
  })
  const more = steps.length - MOST_STEPS
  return [CAUTION, ...described, ...(more > 0 ? [`The run went on for ${more} more calls.`] : [])]
}

function section(title: string, paragraphs: readonly string[]): string[] {
  return paragraphs.length > 0 ? [`## ${title}`, ...paragraphs] : []
}

function quoted(text: string): string {
  return shortened(text.trim(), LONGEST_QUOTE).replace(/^/gm, '> ')
}
