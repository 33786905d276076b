/** The pixel size and the channels in an OME-TIFF's XML, after the schema of June 2016. */
import { isDeepStrictEqual } from 'node:util'
import type { ChannelPage } from '../raster.ts'
import { type Scale, scaleOf } from './scale.ts'
import { TAG, type Tags } from './tags.ts'

const ELEMENT = /<(?:\w+:)?(OME|Pixels|Channel|TiffData|UUID)\b([^<>]*)>([^<]*)/g

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }

/** A run of directories that hold planes of one series. */
type Planes = {
  readonly first: number
  readonly count: number
  readonly attributes: string
  isElsewhere: boolean
}
type Series = {
  readonly attributes: string
  readonly planes: Planes[]
  readonly channels: string[]
}

/** Each series has its own scale. The XML is on the file's first page. */
export function omeScale(first: Tags, page: number, width: number): Scale {
  const scales = seriesIn(first.text(TAG.description, /<(\w+:)?OME\b/))
    .filter((series) => holds(series, page))
    .filter(({ attributes }) => Number(attributeOf(attributes, 'SizeX') ?? width) === width)
    .map(scaleOfSeries)

  return scales.every((scale) => isDeepStrictEqual(scale, scales[0])) ? scales[0] : null
}

/** Those of the first series that are in this file. Undefined if it isn't an OME-TIFF. */
export function omeChannelPages(first: Tags): ChannelPage[] | undefined {
  const [series] = seriesIn(first.text(TAG.description, /<(\w+:)?OME\b/))
  return series?.channels.flatMap((attributes, channel) => {
    const name = attributeOf(attributes, 'Name') || `channel ${channel}`
    const page = pageOf(series, channel)
    return page === undefined ? [] : { name: unescaped(name), page }
  })
}

/** Planes are numbered in the series' DimensionOrder, and each run of them begins at one. */
function pageOf({ attributes, planes }: Series, channel: number): number | undefined {
  const order = [...(attributeOf(attributes, 'DimensionOrder') ?? 'XYCZT').slice(2)]
  const numberOf = (indexAlong: (axis: string) => number) =>
    order.reduceRight((number, axis) => {
      return number * Number(attributeOf(attributes, `Size${axis}`) ?? 1) + indexAlong(axis)
    }, 0)

  const wanted = numberOf((axis) => (axis === 'C' ? channel : 0))
  if (planes.length === 0) return wanted

  for (const run of planes.filter(({ isElsewhere }) => !isElsewhere)) {
    const along =
      wanted - numberOf((axis) => Number(attributeOf(run.attributes, `First${axis}`) ?? 0))
    if (along >= 0 && along < run.count) return run.first + along
  }
  return undefined
}

function unescaped(text: string): string {
  return text.replace(
    /&(amp|lt|gt|quot|apos);/g,
    (_, name: keyof typeof ENTITIES) => ENTITIES[name],
  )
}

function seriesIn(xml: string): Series[] {
  const series: Series[] = []
  let ownId: string | undefined

  for (const [, name, attributes = '', content = ''] of xml.matchAll(ELEMENT)) {
    const planes = series.at(-1)?.planes
    const last = planes?.at(-1)

    if (name === 'OME') ownId = attributeOf(attributes, 'UUID')
    if (name === 'Pixels') series.push({ attributes, planes: [], channels: [] })
    if (name === 'Channel') series.at(-1)?.channels.push(attributes)
    if (name === 'TiffData') planes?.push(planesOf(attributes))
    if (name === 'UUID' && last && ownId) last.isElsewhere = content.trim() !== ownId
  }
  return series
}

/** With no count, it means one plane if it names a directory, and else all of them. */
function planesOf(attributes: string): Planes {
  const first = attributeOf(attributes, 'IFD')
  const count = attributeOf(attributes, '(?:PlaneCount|NumPlanes)') ?? (first ? 1 : Infinity)
  return { first: Number(first ?? 0), count: Number(count), attributes, isElsewhere: false }
}

function holds({ planes }: Series, page: number): boolean {
  const isHere = ({ first, count, isElsewhere }: Planes) =>
    !isElsewhere && page >= first && page < first + count
  return planes.length === 0 || planes.some(isHere)
}

function scaleOfSeries({ attributes }: Series): Scale {
  const [x, y] = ['X', 'Y'].map((axis) => {
    const size = attributeOf(attributes, `PhysicalSize${axis}`)
    const unit = attributeOf(attributes, `PhysicalSize${axis}Unit`) ?? 'um'
    return size === undefined ? undefined : { size: Number(size), unit }
  })
  return x && scaleOf(x.size, (y ?? x).size, x.unit, (y ?? x).unit)
}

function attributeOf(attributes: string, name: string): string | undefined {
  return new RegExp(`\\s${name}\\s*=\\s*["']([^"']*)`)
    .exec(attributes)?.[1]
    ?.replace(/&#(x?[\da-f]+);/gi, (_, code) => String.fromCharCode(Number(`0${code}`)))
}
