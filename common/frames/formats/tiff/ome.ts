/** The pixel size in an OME-TIFF's XML, after the schema of June 2016. */
import { isDeepStrictEqual } from 'node:util'
import { type Scale, scaleOf } from './scale.ts'
import { TAG, type Tags } from './tags.ts'

const ELEMENT = /<(?:\w+:)?(OME|Pixels|TiffData|UUID)\b([^<>]*)>([^<]*)/g

/** A run of directories that hold planes of one series. */
type Planes = { readonly first: number; readonly count: number; isElsewhere: boolean }
type Series = { readonly attributes: string; readonly planes: Planes[] }

/** Each series has its own scale. The XML is on the file's first page. */
export function omeScale(first: Tags, page: number, width: number): Scale {
  const scales = seriesIn(first.text(TAG.description, /<(\w+:)?OME\b/))
    .filter((series) => holds(series, page))
    .filter(({ attributes }) => Number(attributeOf(attributes, 'SizeX') ?? width) === width)
    .map(scaleOfSeries)

  return scales.every((scale) => isDeepStrictEqual(scale, scales[0])) ? scales[0] : null
}

function seriesIn(xml: string): Series[] {
  const series: Series[] = []
  let ownId: string | undefined

  for (const [, name, attributes = '', content = ''] of xml.matchAll(ELEMENT)) {
    const planes = series.at(-1)?.planes
    const last = planes?.at(-1)

    if (name === 'OME') ownId = attributeOf(attributes, 'UUID')
    if (name === 'Pixels') series.push({ attributes, planes: [] })
    if (name === 'TiffData') planes?.push(planesOf(attributes))
    if (name === 'UUID' && last && ownId) last.isElsewhere = content.trim() !== ownId
  }
  return series
}

/** With no count, it means one plane if it names a directory, and else all of them. */
function planesOf(attributes: string): Planes {
  const first = attributeOf(attributes, 'IFD')
  const count = attributeOf(attributes, '(?:PlaneCount|NumPlanes)') ?? (first ? 1 : Infinity)
  return { first: Number(first ?? 0), count: Number(count), isElsewhere: false }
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
