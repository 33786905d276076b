import { asObject, type Json, type JsonObject } from '../../../common/json.ts'
import { jsonSchemaOf } from '../../executor/parse-input.ts'
import { type Declaration, isOfferedAsTool, type LabView } from '../../tasks/declaration.ts'
import { signatureOf } from '../models/schemas/signature.ts'
import type { Planning } from './state.ts'

/** A test reads this as a flow, so it can't fall behind the format. */
export const FORMAT = `agents:
  analyst:
    role: You judge images.
    tools: ["*.read", "*.acquire_image"]  # leave out for all tools, or [] for none
mode: linear  # in order; or parallel, by dependsOn; or loop, with until and maxLoops
tasks:        # each has a name, and one of: agent, discussion, workflow, gate
  - name: look
    agent: analyst
    prompt: Take an image. Is it sharp, and at what z was it taken?
    output:   # optional JSON Schema, whose parts routes and later tasks can use
      type: object
      properties: { sharp: { type: boolean }, z: { type: number } }
      required: [sharp, z]
    routes:   # the first that matches is taken. One that leads back takes a max
      - { when: { look.sharp: true }, to: end }
  - name: consent
    gate: "The image at {look.z} is blurred. Measure through focus?"  # waits for the operator
  - name: sweep
    workflow: scan
    input:    # a placeholder that stands alone keeps its type
      axes: [{ parameter: scope.z, from: "{look.z}", to: 5, points: 3 }]
      measure: scope.z`

export function plannerPrompt(
  { toolbox, workflows, approvals }: LabView,
  goal: string,
  input: Json | undefined,
  refused: Planning['refused'],
): string {
  const isAllowed = ({ name }: { name: string }) => approvals.ruleFor(name) !== 'deny'
  const tools = toolbox.tools.filter((tool) => isAllowed(tool) && !tool.operatorOnly)
  const numerical = workflows.filter((workflow) => isAllowed(workflow) && isOfferedAsTool(workflow))

  return [
    'Write a flow that reaches the goal below. Reply with one YAML code block. The operator will ' +
      'read it before it runs, so keep it short. Prefer a workflow to an agent where one fits. ' +
      '{NAME} stands for the output of an earlier task.',
    `This example shows the format. Its instrument need not be in this lab.\n${FORMAT}`,
    listed(
      'Tools for agents',
      tools.map(({ name, description }) => `${name}: ${description}`),
    ),
    listed('Workflows, with their inputs', numerical.map(describeWorkflow)),
    `The goal: ${goal}`,
    input !== undefined && `{input} stands for ${JSON.stringify(input)}`,
    refused && `Your last draft:\n${refused.text}\n\nIt was refused. ${refused.problem}`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** With every remark, they would not all fit in the message. A refused draft is told what is wrong. */
function describeWorkflow({ name, description, input }: Declaration): string {
  const schema = jsonSchemaOf(input)
  const inputs = Object.entries(asObject(schema.properties)).map(([key, each]) => {
    return [key, { ...withoutRemarks(each), description: asObject(each).description }]
  })
  const brief = { ...withoutRemarks(schema), properties: Object.fromEntries(inputs) }
  return `${name}: ${description} ${signatureOf(brief)}`
}

function withoutRemarks(schema: Json | undefined): JsonObject {
  const isRemark = (key: string, value: Json) => key === 'description' && typeof value === 'string'
  return JSON.parse(
    JSON.stringify(schema, (key, value) => (isRemark(key, value) ? undefined : value)),
  )
}

function listed(heading: string, lines: readonly string[]): string {
  return [`${heading}:`, ...lines].join('\n- ')
}
