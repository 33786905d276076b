import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { convertLength, isLengthUnit, withoutNoise } from '../../../common/frames/units.ts'
import { isJsonObject, type Json, valueAt } from '../../../common/json.ts'
import { clamp } from '../../../common/numbers.ts'
import { type ImageObject, locateObjects } from '../../analysis/objects/locate-objects.ts'
import { describeImage, ImageSource, locateImage, openImage } from '../image-source.ts'
import { usualFieldOf } from '../lab-camera.ts'
import { type Axis, type LabImager, limitsAlong } from '../lab-imager.ts'
import { ChannelName } from '../named-inputs.ts'
import { defineTool, HOUR_MS, type Tool, type ToolContext } from '../tool.ts'

export const OBJECTS_TOOL = 'image.objects'

/** As many as a survey takes. */
const MOST_LISTED = 100_000

/** How much of each list a model is shown. */
const SHOWN_TO_MODEL = { objects: 20, sites: 100 }

/** Its name has the object's number, from 1. */
type Site = Point & { readonly name: string }

export type ObjectsResult = {
  readonly count: number
  readonly unit: string
  readonly objects: readonly ImageObject[]
  readonly sites: readonly Site[]
  /** The one that the sites are for, if that is known. */
  readonly imager?: string
  readonly note?: string
}

const areaLimit = (which: string) =>
  z
    .number()
    .nonnegative()
    .optional()
    .meta(form({ upFront: true }))
    .describe(`The ${which} area, in square stage units, or pixels if the image has no scale`)

export function imageObjectsTool(imagers: readonly LabImager[]): Tool {
  return defineTool({
    name: OBJECTS_TOOL,
    description:
      'Finds the cells or particles in an image, with the place, area and mean of each, and parts ' +
      'those that touch. `sites` can be given to survey as they are.',
    effect: 'read',
    instruments: [],
    input: z
      .strictObject({
        image: ImageSource,
        channel: ChannelName.optional().describe('By default the first'),
        minArea: areaLimit('least'),
        maxArea: areaLimit('greatest'),
        dark: z.boolean().optional().describe('The objects are darker than their background'),
      })
      .refine(
        ({ minArea = 0, maxArea = Infinity }) => minArea <= maxArea,
        'minArea is above maxArea',
      ),

    async plan({ image, channel, ...wanted }, folder) {
      const located = locateImage(image, folder)

      return {
        sent: { image: located, channel, ...wanted },
        summary: `Find the objects in ${describeImage(located)}`,
        moves: [],
        timeoutMs: 6 * HOUR_MS,
        async run(context) {
          const opened = await openImage(context, located, channel)
          const isMosaic =
            typeof located === 'number' && context.frames.get(located).source === 'stitch'
          const objects = await locateObjects(opened, { ...wanted, isMosaic }, context.signal)
          return resultOf(objects, opened.geometry?.unit, imagerOf(located, imagers, context))
        },
      }
    },
  })
}

/** A call's result as a model is told it, which for thousands of objects is only their beginning. */
export function abridged(tool: string, result: Json): Json {
  if (tool !== OBJECTS_TOOL || !isJsonObject(result)) return result

  const { count, objects, sites } = result as ObjectsResult
  if (count <= SHOWN_TO_MODEL.objects) return result

  const shown = {
    objects: objects.slice(0, SHOWN_TO_MODEL.objects),
    sites: sites.slice(0, SHOWN_TO_MODEL.sites),
  }
  const listed =
    `The first ${shown.objects.length} objects, and ${shown.sites.length} of ${sites.length} ` +
    'sites. The operator has them all. For fewer, narrow the areas or crop the image.'
  return { ...result, ...shown, listed }
}

/** The one that took a frame, or what the frame was made from. Failing that, the lab's only one. */
function imagerOf(
  image: Json | undefined,
  imagers: readonly LabImager[],
  context: ToolContext,
): LabImager | undefined {
  if (typeof image !== 'number') return imagers.length === 1 ? imagers[0] : undefined

  const { source, settings, run } = context.frames.get(image)
  const taker =
    source === 'stitch' && run !== null ? valueAt(context.inputOf(run), 'imager') : source
  return imagers.find(({ name }) => name === taker) ?? imagerOf(settings.image, imagers, context)
}

function resultOf(
  all: readonly ImageObject[],
  unit: string | undefined,
  imager: LabImager | undefined,
): ObjectsResult {
  const objects = all.slice(0, MOST_LISTED)
  const sites = unit === undefined ? [] : sitesOf(objects, unit, imager)
  const offCentre = sites.filter(({ isCentred }) => !isCentred).length
  const lacking = objects.length - sites.length

  const notes = [
    all.length > objects.length && `Only the first ${MOST_LISTED} are listed.`,
    unit === undefined && lacking > 0 && 'The image has no scale, so there are no sites.',
    unit !== undefined && lacking > 0 && `The limits leave ${lacking} with no site of their own.`,
    offCentre > 0 && `The limits keep ${offCentre} off the middle of their sites.`,
  ].filter(Boolean)

  return {
    count: all.length,
    unit: unit ?? 'px',
    ...(notes.length > 0 && { note: notes.join(' ') }),
    ...(imager && sites.length > 0 && { imager: imager.name }),
    objects,
    sites: sites.map(({ name, x, y }) => ({ name, x, y })),
  }
}

/** In the imager's unit, and each with its usual field inside the limits. No two are at one place. */
function sitesOf(objects: readonly ImageObject[], unit: string, imager: LabImager | undefined) {
  const [across, down] = [aimAlong('x', unit, imager), aimAlong('y', unit, imager)]
  const taken = new Set<string>()

  return objects.flatMap((object, index) => {
    const [x, y] = [across(object.x), down(object.y)]
    if (!x || !y || taken.has(`${x.centre} ${y.centre}`)) return []

    taken.add(`${x.centre} ${y.centre}`)
    const isCentred = x.isExact && y.isExact
    return { name: `object ${index + 1}`, x: x.centre, y: y.centre, isCentred }
  })
}

/** Gives the nearest centre that the limits allow, unless its field wouldn't show the place. */
function aimAlong(axis: Axis, unit: string, imager: LabImager | undefined) {
  const own = imager?.driver.unit ?? unit
  const factor = isLengthUnit(unit) && isLengthUnit(own) ? convertLength(1, unit, own) : 1
  const [low, high] = (imager && limitsAlong(imager, axis).limits) ?? [-Infinity, Infinity]
  const field = imager && usualFieldOf(imager)
  const half = Math.min(field?.[axis === 'x' ? 'width' : 'height'] ?? 0, high - low) / 2

  return (place: number) => {
    const wanted = withoutNoise(place * factor, Math.abs(place * factor))
    if (wanted < low || wanted > high) return undefined

    const centre = clamp(wanted, low + half, high - half)
    return { centre, isExact: centre === wanted }
  }
}
