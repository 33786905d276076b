/** A span's name and attributes, by OpenTelemetry's conventions for GenAI. Nothing here is content. */
import { isJsonObject } from '../../../common/json.ts'
import { firstOf } from '../../../common/text/shorten.ts'
import type { ModelCall } from '../../store/message-records.ts'
import type { Call, Question, Run } from '../../store/records.ts'
import type { Attributes } from './recorder.ts'
import { runOf, type Stretch } from './stretch.ts'

type Metadata = { readonly name: string; readonly attributes: Attributes }

/** The providers that the conventions spell otherwise than a lab file does. */
const PROVIDERS = new Map([
  ['azure-openai', 'azure.ai.openai'],
  ['bedrock', 'aws.bedrock'],
  ['gemini', 'gcp.gemini'],
])

/** A model can make up a name of any length. */
const LONGEST_NAME = 128

export function metadataOf(stretch: Stretch): Metadata {
  const { name, attributes } = particularsOf(stretch)
  const common = { 'fiducial.run.id': runOf(stretch), 'fiducial.status': stretch.status }
  return { name, attributes: { ...attributes, ...common } }
}

function particularsOf({ kind, row }: Stretch): Metadata {
  switch (kind) {
    case 'run':
      return ofRun(row)
    case 'model':
      return ofModelCall(row)
    case 'tool':
      return ofCall(row)
    case 'wait':
      return ofQuestion(row)
  }
}

function operation(name: string, subject: string, attributes: Attributes): Metadata {
  return {
    name: `${name} ${subject}`,
    attributes: { 'gen_ai.operation.name': name, ...attributes },
  }
}

/** Later conventions name a workflow by `gen_ai.agent.name`, and earlier ones by its own key. */
function ofRun({ workflow, input, policy, simulated }: Run): Metadata {
  const isAgent = policy.ledBy === 'model' || policy.ledBy === 'outside-agent'
  const given = isAgent && isJsonObject(input) ? input.name : undefined
  const name = typeof given === 'string' ? firstOf(given, LONGEST_NAME) : workflow

  return operation(isAgent ? 'invoke_agent' : 'invoke_workflow', name, {
    'gen_ai.agent.name': name,
    ...(!isAgent && { 'gen_ai.workflow.name': name }),
    'fiducial.simulated': simulated,
  })
}

function ofModelCall(call: ModelCall): Metadata {
  const { provider, model, usage, cost } = call

  return operation('chat', model, {
    'gen_ai.provider.name': PROVIDERS.get(provider) ?? provider,
    'gen_ai.request.model': model,
    ...(usage && {
      'gen_ai.usage.input_tokens': usage.input,
      'gen_ai.usage.output_tokens': usage.output,
      'gen_ai.usage.cache_read.input_tokens': usage.cacheRead,
      'gen_ai.usage.cache_creation.input_tokens': usage.cacheWrite,
    }),
    ...(cost !== null && { 'fiducial.model.cost_usd': cost }),
    'fiducial.model.purpose': call.purpose,
    'fiducial.model.cached': call.cached,
    'fiducial.model.estimated': call.estimated,
  })
}

function ofCall({ id, tool, effect, askedBy, authority }: Call): Metadata {
  const name = firstOf(tool, LONGEST_NAME)

  return operation('execute_tool', name, {
    'gen_ai.tool.name': name,
    'gen_ai.tool.type': 'function',
    'fiducial.call.id': id,
    'fiducial.call.effect': effect,
    'fiducial.call.asked_by': askedBy,
    ...(authority && { 'fiducial.call.authority': authority }),
  })
}

function ofQuestion({ body, answer, call }: Question): Metadata {
  return {
    name: `wait_for_operator ${body.kind}`,
    attributes: {
      'fiducial.question.kind': body.kind,
      ...(answer && { 'fiducial.answer.kind': answer.kind }),
      ...(call !== null && { 'fiducial.call.id': call }),
    },
  }
}
