import { messageOf } from '../../../common/errors.ts'
import type { Frame } from '../../../common/frames/frame.ts'
import { shapeOfField } from '../../../common/frames/geometry.ts'
import { isJsonObject, type Json, type JsonObject } from '../../../common/json.ts'
import type { InstrumentTool, ToolOperation } from '../../contract.ts'
import { withoutArrays } from '../results/arrays.ts'
import { findData, findPictures, pixelSizeIn } from '../results/find-data.ts'
import type { Answer } from '../results/tool-result.ts'
import type { RemoteTool } from './remote-tool.ts'
import { type Server, WEEK_MS } from './server.ts'

/** A server's tool, offered as it is. */
export function rawTool(server: Server, tool: RemoteTool): InstrumentTool {
  const { name, description, isReadOnly, input } = tool

  return {
    name,
    description,
    effect: isReadOnly ? 'read' : 'act',
    input,
    timeoutMs: WEEK_MS,

    async run(sent, operation) {
      const answer = isReadOnly
        ? await server.ask(name, sent, operation)
        : await server.act(name, sent, operation)

      const isImage = /(^|\.)acquire_image$/.test(name)
      const data = findData(server, answer, operation, isImage ? name : undefined)
      const loaders = [
        ...data.map((load) => async () => placed(await load(), answer, sent)),
        ...findPictures(server, answer),
      ]
      const kept = await keepAll(loaders, operation)
      return server.withoutSecrets(resultOf(withoutArrays(answer.value), kept))
    },
  }
}

/** The call has succeeded whether or not its images can be read, so a bad one is only a warning. */
async function keepAll(loaders: readonly (() => Promise<Frame>)[], { keep }: ToolOperation) {
  const frames: number[] = []
  const frameWarnings: string[] = []

  for (const load of loaders) {
    const frame = await load().catch((error: unknown) => void frameWarnings.push(messageOf(error)))
    if (frame) frames.push(await keep(frame))
  }
  return {
    ...(frames.length > 0 && { frames }),
    ...(frameWarnings.length > 0 && { frameWarnings }),
  }
}

function resultOf(value: Json, added: JsonObject): Json {
  const keys = Object.keys(added)
  if (keys.length === 0) return value
  if (value === null) return added

  const hasRoom = isJsonObject(value) && !keys.some((key) => key in value)
  return hasRoom ? { ...value, ...added } : { result: value, ...added }
}

/** Gives an image the scale and the centre that EAA's names tell. Its lengths are in um. */
function placed(frame: Frame, answer: Answer, sent: JsonObject): Frame {
  const { x_center: x = 0, y_center: y = 0, scan_step, stepsize_x, stepsize_y } = sent
  const step = pixelSizeIn(answer) ?? scan_step ?? stepsize_x
  const isKnown = typeof step === 'number' && typeof x === 'number' && typeof y === 'number'
  const isSquare = stepsize_y === undefined || stepsize_y === stepsize_x
  if (!isKnown || !isSquare || step <= 0 || frame.height === 1) return frame

  const field = { x, y, width: frame.width * step, height: frame.height * step, step }
  return { ...frame, ...shapeOfField(field, 'um') }
}
