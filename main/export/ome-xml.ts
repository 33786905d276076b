/** A frame's metadata, after the OME schema of June 2016. */
import { COLOUR_CHANNELS, isColour } from '../../common/frames/channels.ts'
import type { DType } from '../../common/frames/frame.ts'
import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../common/frames/geometry.ts'
import { convertLength, isLengthUnit } from '../../common/frames/units.ts'
import { asText, type JsonObject } from '../../common/json.ts'
import type { FrameRecord } from '../store/records.ts'
import { type Content, markup, referenceTo } from './formats/markup.ts'
import { headingOf } from './series.ts'
import type { Snapshot } from './snapshot.ts'
import { transformOf } from './transform.ts'

const SCHEMA = 'http://www.openmicroscopy.org/Schemas/OME/2016-06'

const PIXEL_TYPES: Partial<Record<DType, string>> = { float32: 'float', float64: 'double' }

const FOCUS = /\.(z|focus)$/i
const EXPOSURE = /\.(exposure|exposure_?time|acquire_?time)$/i

/** The schema's spellings. */
const TIME_UNITS = new Map(Object.entries({ s: 's', ms: 'ms', us: 'µs', µs: 'µs', ns: 'ns' }))

/** Red, green and blue, as signed 32-bit RGBA. */
const COLOURS = COLOUR_CHANNELS.map((_, index) => (0xff000000 >>> (8 * index)) | 0xff)

/** In ASCII, which is all that a TIFF's description may hold. */
export function omeXml(frame: FrameRecord, snapshot: Snapshot): string {
  const maps = Object.entries(annotationsOf(frame, snapshot))

  const { source } = markup`<?xml version="1.0" encoding="UTF-8"?>
<OME xmlns="${SCHEMA}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="${SCHEMA} ${SCHEMA}/ome.xsd" Creator="Fiducial">
<Image ID="Image:0" Name="Frame ${frame.id} from ${frame.source}">
<AcquisitionDate>${new Date(frame.at).toISOString()}</AcquisitionDate>
${pixelsOf(frame, snapshot)}
${maps.map(([name]) => markup`<AnnotationRef ID="Annotation:${name}"/>`)}
</Image>
<StructuredAnnotations>${maps.map(([name, map]) => mapAnnotation(name, map))}
</StructuredAnnotations>
</OME>`
  return source.replace(/\P{ASCII}/gu, referenceTo)
}

function pixelsOf(frame: FrameRecord, snapshot: Snapshot): Content {
  const { width, height, dtype, channels, geometry } = frame
  const isRgb = isColour({ channels: channels.map((name) => ({ name })) })

  // The schema has no pixel size in volts or degrees. The annotations have it in any unit.
  const unit = geometry?.unit ?? ''
  const size = geometry && isLengthUnit(unit) ? pixelSizeOf(geometry) : { x: 0, y: 0 }
  const scale = [
    size.x > 0 && length('PhysicalSizeX', size.x, unit),
    size.y > 0 && length('PhysicalSizeY', size.y, unit),
  ]

  const plane = [exposureOf(frame, snapshot), positionOf(frame, snapshot)]
  const forChannels = (write: (c: number) => Content) => channels.map((_, c) => write(c))
  const colour = (c: number) => isRgb && markup` Color="${COLOURS[c]}"`

  return markup`<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="${PIXEL_TYPES[dtype] ?? dtype}"
  SizeX="${width}" SizeY="${height}" SizeC="${channels.length}" SizeZ="1" SizeT="1"
  BigEndian="false"${scale}>
${forChannels((c) => markup`<Channel ID="Channel:0:${c}" Name="${channels[c]}" SamplesPerPixel="1"${colour(c)}/>`)}
${forChannels((c) => markup`<TiffData IFD="${c}" FirstC="${c}" FirstZ="0" FirstT="0" PlaneCount="1"/>`)}
${forChannels((c) => markup`<Plane TheC="${c}" TheZ="0" TheT="0"${plane}/>`)}
</Pixels>`
}

/** The stage position of the frame's centre, and its focus. */
function positionOf(frame: FrameRecord, snapshot: Snapshot): Content {
  const { geometry } = frame
  const centre = geometry && pixelToStage(geometry, centrePixelOf(frame))
  const z = settingOf(frame, snapshot, FOCUS)

  return [
    centre && length('PositionX', centre.x, geometry.unit),
    centre && length('PositionY', centre.y, geometry.unit),
    z && length('PositionZ', z.value, z.unit),
  ]
}

function exposureOf(frame: FrameRecord, snapshot: Snapshot): Content {
  const exposure = settingOf(frame, snapshot, EXPOSURE)
  const unit = TIME_UNITS.get(exposure?.unit ?? '')
  return unit && markup` ExposureTime="${exposure?.value}" ExposureTimeUnit="${unit}"`
}

/** The imager's own parameter of such a name. One that has none may use the lab's only one. */
function settingOf(frame: FrameRecord, snapshot: Snapshot, name: RegExp) {
  const ids = Object.keys(frame.parameters).filter((id) => name.test(id))
  const own = ids.find((id) => id.startsWith(`${frame.source}.`))
  const id = own ?? (ids.length === 1 ? ids[0] : undefined)
  const value = frame.parameters[id ?? '']
  return id && typeof value === 'number' ? { value, unit: snapshot.unitOf(frame, id) } : undefined
}

/** In micrometres. "reference frame" is the schema's word for an instrument's own units. */
function length(attribute: string, value: number, unit: string): Content {
  const [number, symbol] = isLengthUnit(unit)
    ? [convertLength(value, unit, 'um'), 'µm']
    : [value, 'reference frame']
  return markup` ${attribute}="${number}" ${attribute}Unit="${symbol}"`
}

function annotationsOf(frame: FrameRecord, snapshot: Snapshot): Record<string, JsonObject> {
  const { id, run, step, source, geometry, settings, labels, ages, role, index } = frame
  const parameters = Object.entries(frame.parameters).map(([name, value]) => {
    return [headingOf({ name, unit: snapshot.unitOf(frame, name) }), value]
  })
  const simulated = run !== null && snapshot.store.runs.get(run).simulated
  const { name: experiment, sample } = snapshot.store.experiment ?? {}

  return {
    frame: { frame: id, run, step, source, role, simulated, experiment, sample },
    ...(Object.keys(index).length > 0 && { index }),
    ...(geometry && { transform: { unit: geometry.unit, ...transformOf(geometry) } }),
    parameters: Object.fromEntries(parameters),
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
