/** Where a result keeps its images. The names are those that servers written for EAA use. */
import { existsSync } from 'node:fs'
import type { Frame } from '../../../common/frames/frame.ts'
import { readImage } from '../../../common/frames/read-image.ts'
import { isJsonObject, type JsonObject } from '../../../common/json.ts'
import type { Operation } from '../../contract.ts'
import { arraysIn, type EncodedArray, npyOf } from './arrays.ts'
import type { Answer } from './tool-result.ts'

export type LoadFrame = () => Promise<Frame>

/** What is needed of the server that answered. */
export interface Source {
  readonly tools: readonly { readonly name: string }[]
  pathOf(file: string): string
  ask(tool: string, input: JsonObject, operation: Operation): Promise<Answer>
}

const DATA_KEYS = ['raw_data_path', 'array_path', 'path']
const FIGURE_KEYS = ['img_path', 'image_path', 'image_paths']
const PAYLOAD_TOOL = 'get_attribute_payload'

/** It would flood a model with base64. */
export function isPayloadTool(name: string): boolean {
  return name === PAYLOAD_TOOL || name.endsWith(`.${PAYLOAD_TOOL}`)
}

/**
 * Measured values: in a file, or in the result itself. `imageTool` names the tool if it took an
 * image, since only then is the server's latest image this call's.
 */
export function findData(
  source: Source,
  answer: Answer,
  operation: Operation,
  imageTool?: string,
): LoadFrame[] {
  const files = pathsIn(source, answer, DATA_KEYS).filter((path) => /\.npy$/i.test(path))
  const fromFiles = files.map((path) => () => frameOf(path))
  if (files.length > 0 && files.every(existsSync)) return fromFiles

  const arrays = arraysIn(answer.value)
  if (arrays.length > 0) return arrays.map((array) => () => frameOfArray(array))

  const payloadTool = imageTool && payloadToolFor(source, imageTool)
  return payloadTool ? [() => latestImage(source, payloadTool, operation)] : fromFiles
}

/** What is only for looking at: images in the result, and figures that it names. */
export function findPictures(source: Source, answer: Answer): LoadFrame[] {
  const figures = pathsIn(source, answer, FIGURE_KEYS).map((path) => () => frameOf(path))
  return [...findImages(answer), ...figures]
}

export function findImages({ images }: Answer): LoadFrame[] {
  return images.map((base64) => () => frameOf(Buffer.from(base64, 'base64')))
}

export function pixelSizeIn({ value }: Answer): number | undefined {
  const size = isJsonObject(value) ? (value.psize ?? value.pixel_size) : undefined
  return typeof size === 'number' && size > 0 ? size : undefined
}

export async function frameOfArray(array: EncodedArray): Promise<Frame> {
  return frameOf(npyOf(array))
}

async function frameOf(file: string | Uint8Array): Promise<Frame> {
  const { frame, pages } = await readImage(file)
  if (pages > 1) throw new Error(`A stack of ${pages} images came back, and a frame holds one.`)
  return frame
}

async function latestImage(source: Source, tool: string, operation: Operation): Promise<Frame> {
  const [array] = arraysIn((await source.ask(tool, { name: 'image_k' }, operation)).value)
  if (!array) throw new Error(`${tool} returned no array for "image_k".`)
  return frameOfArray(array)
}

/** Where tools carry a prefix, it is the one with the same prefix. */
function payloadToolFor({ tools }: Source, imageTool: string): string | undefined {
  const wanted = [imageTool.replace(/[^.]*$/, PAYLOAD_TOOL), PAYLOAD_TOOL]
  return wanted.find((name) => tools.some((tool) => tool.name === name))
}

function pathsIn(source: Source, { value }: Answer, keys: readonly string[]): string[] {
  const named = isJsonObject(value) ? keys.flatMap((key) => value[key] ?? []) : []
  const files = named.filter((file) => typeof file === 'string').filter(Boolean)
  return [...new Set(files.map((file) => source.pathOf(file)))]
}
