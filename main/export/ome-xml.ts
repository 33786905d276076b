/** An image's metadata, after the OME schema of June 2016. */
import type { DType } from '../../common/frames/frame.ts'
import { asText, type JsonObject } from '../../common/json.ts'
import type { FrameRecord } from '../store/records.ts'
import { pixelMicrometres } from './conditions.ts'
import { type Content, markup, sourceOf } from './formats/markup.ts'
import { headingOf } from './series.ts'
import type { Snapshot } from './snapshot.ts'
import { factsOf, type PlaneFacts } from './stacks/planes.ts'
import { type Amount, isPresent, type Stack } from './stacks/stack.ts'
import { transformOf } from './transform.ts'

/** Map annotations, by name. */
export type Annotations = Readonly<Record<string, JsonObject>>

const SCHEMA = 'http://www.openmicroscopy.org/Schemas/OME/2016-06'

const PIXEL_TYPES: Partial<Record<DType, string>> = { float32: 'float', float64: 'double' }

const ENTITIES: Readonly<Record<string, string>> = {
  34: 'quot',
  38: 'amp',
  39: 'apos',
  60: 'lt',
  62: 'gt',
}

/** Piece by piece. Bio-Formats breaks every numeric reference, and takes a file with one in a unit for a plain TIFF. */
export function* omeXml(stack: Stack, snapshot: Snapshot, annotations: Annotations) {
  for (const piece of piecesOf(stack, snapshot, annotations)) {
    yield sourceOf(piece).replace(/&#(\d+);/g, (reference, code: string) =>
      ENTITIES[code] ? `&${ENTITIES[code]};` : reference,
    )
  }
}

/** The file has a page for each of the stack's slots. Only one with pixels gets a `TiffData`. */
function* piecesOf(stack: Stack, snapshot: Snapshot, annotations: Annotations): Generator<Content> {
  const { first, channels, sizeZ, slots } = stack
  const [full] = stack.resolutions
  const maps = Object.entries(annotations)

  yield markup`<?xml version="1.0" encoding="UTF-8"?>
<OME xmlns="${SCHEMA}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="${SCHEMA} ${SCHEMA}/ome.xsd" Creator="Fiducial">
<Image ID="Image:0" Name="${stack.name}">
<AcquisitionDate>${new Date(stack.began).toISOString()}</AcquisitionDate>
<Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="${PIXEL_TYPES[first.dtype] ?? first.dtype}"
  SizeX="${full.width}" SizeY="${full.height}" SizeC="${channels.length}" SizeZ="${sizeZ}" SizeT="${stack.sizeT}"
  BigEndian="false"${scaleOf(stack)}>`

  for (const [c, { name, colour }] of channels.entries()) {
    const rgba = colour && markup` Color="${Number.parseInt(`${colour}FF`, 16) | 0}"`
    yield markup`\n<Channel ID="Channel:0:${c}" Name="${name}" SamplesPerPixel="1"${rgba}/>`
  }
  for (const [page, { t, c, z, missing }] of slots.entries()) {
    // bioio can't open an image whose first plane has none.
    if (missing && page > 0) continue
    yield markup`\n<TiffData IFD="${page}" FirstC="${c}" FirstZ="${z}" FirstT="${t}" PlaneCount="1"/>`
  }
  yield* planeElements(stack, snapshot)

  yield markup`
</Pixels>
${maps.map(([name]) => markup`<AnnotationRef ID="Annotation:${name}"/>`)}
</Image>
<StructuredAnnotations>${maps.map(([name, map]) => mapAnnotation(name, map))}
</StructuredAnnotations>
</OME>`
}

/** The schema has no size in volts or degrees. The annotations have it in any unit. */
function scaleOf({ first, zStep, interval }: Stack): Content {
  const pixel = pixelMicrometres(first)
  const sizes = { X: pixel?.x, Y: pixel?.y, Z: zStep?.unit === 'um' ? zStep.value : undefined }

  return [
    Object.entries(sizes).map(([axis, value]) => {
      return value ? length(`PhysicalSize${axis}`, { value, unit: 'um' }) : undefined
    }),
    interval !== undefined && amount('TimeIncrement', { value: interval, unit: 's' }),
  ]
}

/** With no interval, bioio counts the times by these, so one with no pixels gets a bare element. */
function* planeElements(stack: Stack, snapshot: Snapshot): Generator<Content> {
  const times = new Set(stack.slots.filter(isPresent).map(({ t }) => t))

  for (const slot of stack.slots) {
    const { t, c, z } = slot
    const standsIn = stack.interval === undefined && !times.has(t) && c + z === 0
    if (!isPresent(slot) && !standsIn) continue

    const attributes = isPresent(slot) && attributesOf(factsOf(stack, slot, snapshot))
    yield markup`\n<Plane TheC="${c}" TheZ="${z}" TheT="${t}"${attributes}/>`
  }
}

function attributesOf(facts: PlaneFacts): Content {
  return [
    amount('DeltaT', { value: facts.seconds, unit: 's' }),
    facts.exposure && amount('ExposureTime', facts.exposure),
    facts.x && length('PositionX', facts.x),
    facts.y && length('PositionY', facts.y),
    facts.z && length('PositionZ', facts.z),
  ]
}

/** "reference frame" is the schema's word for an instrument's own units. */
function length(attribute: string, { value, unit }: Amount): Content {
  return amount(attribute, { value, unit: unit === 'um' ? 'µm' : 'reference frame' })
}

function amount(attribute: string, { value, unit }: Amount): Content {
  return markup` ${attribute}="${value}" ${attribute}Unit="${unit}"`
}

/** All that is known of a frame, by the names of the annotations that hold it. */
export function annotationsOf(frame: FrameRecord, snapshot: Snapshot) {
  const { id, run, step, source, geometry, settings, labels, ages, role, index } = frame
  const parameters = Object.entries(frame.parameters).map(([name, value]) => {
    return [headingOf({ name, unit: snapshot.unitOf(frame, name) }), value]
  })
  const simulated = run !== null && snapshot.store.runs.get(run).simulated
  const { name: experiment, sample: usual } = snapshot.store.experiment ?? {}
  const sample = snapshot.runs.find(({ id }) => id === frame.run)?.presentation.sample ?? usual

  return {
    frame: { frame: id, run, step, source, role, simulated, experiment, sample },
    ...(Object.keys(index).length > 0 && { index }),
    ...(geometry && { transform: { unit: geometry.unit, ...transformOf(geometry) } }),
    parameters: Object.fromEntries(parameters) as JsonObject,
    ...(Object.keys(ages).length > 0 && { 'ages-ms': ages }),
    settings,
    labels,
  }
}

function mapAnnotation(name: string, map: JsonObject): Content {
  const pairs = Object.entries(map).map(([key, value]) => {
    const text = asText(value ?? null)
    return value !== null && value !== undefined && markup`<M K="${key}">${text}</M>`
  })
  return markup`
<MapAnnotation ID="Annotation:${name}" Namespace="fiducial/${name}"><Value>${pairs}</Value></MapAnnotation>`
}
