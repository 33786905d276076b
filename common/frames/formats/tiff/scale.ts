import type { Point } from '../../frame.ts'
import { convertLength, withoutNoise } from '../../units.ts'
import { TAG, type Tags } from './tags.ts'

/** A pixel's size in um. Null if the file says that it has none; undefined if it says nothing. */
export type Scale = Point | null | undefined

/** Reads one vendor's metadata. */
export type ScaleReader = (tags: Tags) => Scale

export const RESOLUTION_UNIT = { inch: 2, centimetre: 3 }

export const MICRONS_PER_INCH = 25_400

/** Units as people type them, in lower case. One that is reciprocal, or a time, fits none. */
const SPELLINGS: readonly [unit: string, spelling: RegExp][] = [
  ['m', /^(m|met(er|re)s?)$/],
  ['cm', /^(cm|centi(m[a-z]*)?)$/],
  ['mm', /^(mm|milli(m[a-z]*)?)$/],
  ['um', /^(u|mi[ck]ro)(ns?|m[a-z]*)?$/],
  ['nm', /^(nm|nano(m[a-z]*)?)$/],
  ['Å', /^(a|ang|angstr(o|oe)ms?)$/],
  ['pm', /^(pm|pico(m[a-z]*)?)$/],
  ['inch', /^(in|inch|inches)$/],
]

/** The micro sign, Greek mu, Å, the ångström sign and ö, whose UTF-8 has been read as Latin-1. */
const UTF8_LETTERS: readonly [bytes: RegExp, letter: string][] = [
  [/\xc2\xb5|\xce\xbc/g, 'u'],
  [/\xc3[\x85\xa5]|\xe2\x84\xab/g, 'a'],
  [/\xc3\xb6/g, 'o'],
]

/** Null unless both are lengths above zero. */
export function scaleOf(x: number, y: number, unit: string, yUnit = unit): Point | null {
  const scale = { x: inMicrons(x, unit), y: inMicrons(y, yUnit) }
  return scale.x > 0 && scale.y > 0 && Number.isFinite(scale.x + scale.y) ? scale : null
}

/** For a writer that is known to put pixels per `unit` in the resolution tags. */
export function scaleOfResolution(tags: Tags, unit: string, yUnit = unit): Point | null {
  const [across, down] = [tags.number(TAG.xResolution), tags.number(TAG.yResolution)]
  return scaleOf(1 / across, 1 / (down || across), unit, yUnit)
}

/** The value of the first line such as `key=value`. */
export function settingOf(text: string, key: string): string | undefined {
  return new RegExp(`^${key} *=(.*)`, 'm').exec(text)?.[1]?.trim()
}

export function unitOf(written: string): string | undefined {
  const plain = UTF8_LETTERS.reduce((text, [bytes, letter]) => text.replace(bytes, letter), written)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replaceAll('μ', 'u')
    .trim()
  return SPELLINGS.find(([, spelling]) => spelling.test(plain))?.[0]
}

function inMicrons(length: number, written: string): number {
  const unit = unitOf(written)
  if (!unit) return Number.NaN

  const microns = unit === 'inch' ? length * MICRONS_PER_INCH : convertLength(length, unit, 'um')
  return withoutNoise(microns, microns)
}
