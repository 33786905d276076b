/** What single models refuse of all that their protocol allows, worded as their services word it. */
import { geminiSchemaProblems } from './schema-rules.ts'

const EFFORTS = ['low', 'medium', 'high']

/** The efforts that each takes, and the one that it has if none is given. */
const openAi =
  (efforts = [], usual = undefined) =>
  (body) =>
    openAiProblems(body, efforts, usual)

/** The types of thinking that each takes. */
const claude =
  (types, { takesTemperature = false } = {}) =>
  (body) =>
    claudeProblems(body, types, takesTemperature)

const MODELS = {
  'gpt-4o': openAi(),
  'gpt-4.1': openAi(),
  'gpt-4.1-mini-2025-04-14': openAi(),
  'ft:gpt-4.1:lab::a1': openAi(),
  'gpt-5-chat-latest': openAi(),
  o3: openAi(EFFORTS, 'medium'),
  'o4-mini': openAi(EFFORTS, 'medium'),
  'gpt-5': openAi(['minimal', ...EFFORTS], 'medium'),
  'gpt-5.1': openAi(['none', ...EFFORTS], 'none'),
  'gpt-5.5': openAi(['none', ...EFFORTS, 'xhigh'], 'medium'),
  'gpt-5.6-luna': (body) => [...MODELS['gpt-5.5'](body), ...toolsWithEffortProblems(body)],
  'claude-haiku-4-5': claude(['enabled', 'disabled'], { takesTemperature: true }),
  'claude-sonnet-4-6': claude(['adaptive', 'enabled', 'disabled'], { takesTemperature: true }),
  'claude-opus-4-7': claude(['adaptive', 'disabled']),
  'claude-sonnet-5': claude(['adaptive', 'disabled']),
  'global.anthropic.claude-sonnet-5': claude(['adaptive', 'disabled']),
  'claude-sonnet-5-5': claude(['adaptive', 'between_tools']),
  'claude-fable-5': claude(['adaptive']),
  'gemini-flash-latest': geminiProblems,
  'qwen/qwen3.8-27b': groqProblems,
  'meta-llama/llama-4-scout-17b-16e-instruct': () => ['The model has been decommissioned.'],
  'a model of vLLM': (body) =>
    imagesIn(body) > 1 ? ['At most 1 image(s) may be provided in one prompt.'] : [],
  'a model of Mistral': (body) =>
    ['max_completion_tokens', 'stream_options']
      .filter((field) => field in body)
      .map((field) => `{"loc":["body","${field}"],"msg":"Extra inputs are not permitted"}`),
}

/** `model` is the one that answers, which a deployment's name need not give away. */
export function modelProblems(body, model = body.model) {
  return [...(MODELS[model]?.(body) ?? [])]
}

const unsupported = (name) => `Unsupported parameter: '${name}' is not supported with this model.`

function* openAiProblems(body, efforts, usual) {
  const effort = body.reasoning?.effort ?? body.reasoning_effort
  const field = body.input ? 'reasoning.effort' : 'reasoning_effort'

  if (efforts.length === 0) {
    if (effort) yield unsupported(field)
    if (body.include?.length) yield 'Encrypted content is not supported with this model.'
    return
  }
  if (effort && !efforts.includes(effort)) {
    yield `Unsupported value: '${field}' does not support '${effort}' with this model. Supported values are: ${efforts}.`
  }
  if ('max_tokens' in body)
    yield `${unsupported('max_tokens')} Use 'max_completion_tokens' instead.`
  if ('temperature' in body && (effort ?? usual) !== 'none') yield unsupported('temperature')
}

function* toolsWithEffortProblems({ messages, tools, reasoning_effort }) {
  if (!messages || !tools || reasoning_effort === 'none') return
  yield "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'."
}

function* claudeProblems(body, types, takesTemperature) {
  const { type, budget_tokens: budget } = body.thinking ?? {}
  const effort = body.output_config?.effort

  if (type && !types.includes(type)) yield thinkingRefusal(type, types)
  if (type === 'enabled' && !(budget >= 1024 && budget < body.max_tokens)) {
    yield '`max_tokens` must be greater than `thinking.budget_tokens`, which is at least 1024.'
  }
  if (effort && !types.includes('adaptive'))
    yield 'This model does not support the effort parameter.'
  if (effort && ![...EFFORTS, 'xhigh', 'max'].includes(effort)) yield 'invalid output_config.effort'

  if (!('temperature' in body)) return
  if (!takesTemperature) yield '`temperature` is deprecated for this model.'
  else if (type && type !== 'disabled') {
    yield '`temperature` may only be set to 1 when thinking is enabled.'
  }
}

function thinkingRefusal(type, types) {
  if (type === 'adaptive') return 'adaptive thinking is not supported on this model'
  return types.includes('between_tools')
    ? 'To turn thinking off on this model, send "thinking": {"type": "between_tools"} instead of {"type": "disabled"}.'
    : `"thinking.type.${type}" is not supported for this model.`
}

function geminiProblems({ tools = [] }) {
  return tools.flatMap(({ function: { name, parameters } }) =>
    [...geminiSchemaProblems(parameters)].map((problem) => `the schema of ${name} ${problem}`),
  )
}

function* groqProblems(body) {
  if (imagesIn(body) > 3) yield 'Too many images provided.  This model supports up to 3 images'
}

function imagesIn(body) {
  return JSON.stringify(body).split('"type":"image_url"').length - 1
}
