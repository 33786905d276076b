/** Pixel sizes as the software of light microscopes writes them. */
import {
  MICRONS_PER_INCH,
  RESOLUTION_UNIT,
  type Scale,
  scaleOf,
  scaleOfResolution,
  settingOf,
  unitOf,
} from './scale.ts'
import { TAG, type Tags } from './tags.ts'

/** In pixels to the inch. ImageJ takes these for a calibration, and saves them as one. */
const PRINT_RESOLUTIONS = [72, 75, 96, 100, 120, 144, 150, 180, 200, 240, 300, 350, 400, 600, 1200]

/** In pixels to the centimetre, for a pixel size that is unset or zero. */
const MICRO_MANAGER_PLACEHOLDERS = [10_000, 2 ** 31 - 1, 2 ** 32 - 1]

/** Offsets in CZ_LSMINFO, and the scan types whose rows lie along y, not z or time. */
const LSM = { voxelX: 40, voxelY: 48, scanType: 88, planeScans: [0, 3, 6] }

/** The ids of settings in an STK file. */
const STK = { isCalibrated: 3, x: 4, y: 5, unit: 6, mostSettings: 1000 }

/** Each plane has its own JSON, in which 0 means that the objective has no calibration. */
export function microManager(tags: Tags): Scale {
  const [, size] =
    /"PixelSize(?:Um|_um)"\s*:\s*"?([\d.e+-]+)/i.exec(tags.text(TAG.microManager)) ?? []
  return size === undefined ? undefined : scaleOf(Number(size), Number(size), 'um')
}

/** A Java properties text, in which any character may be an escape. */
export function imageJSetting(tags: Tags, key: string): string | undefined {
  return settingOf(tags.text(TAG.description, /^ImageJ=/), key)?.replace(
    /\\u([\da-f]{4})/gi,
    (_, code) => String.fromCharCode(Number.parseInt(code, 16)),
  )
}

/** ImageJ names the unit in the description, and puts pixels per unit in the resolution tags. */
export function imageJ(tags: Tags): Scale {
  const unit = imageJSetting(tags, 'unit')
  if (unit === undefined) return undefined

  // Micro-Manager's `um` goes with pixels per centimetre, for which ImageJ corrects.
  if (unit === 'um' && tags.number(TAG.resolutionUnit) === RESOLUTION_UNIT.centimetre) {
    const isUnset = MICRO_MANAGER_PLACEHOLDERS.includes(tags.number(TAG.xResolution))
    return isUnset ? null : scaleOfResolution(tags, 'cm')
  }

  const scale = scaleOfResolution(tags, unit, imageJSetting(tags, 'yunit'))
  const mayBePrint = ['inch', 'cm'].includes(unitOf(unit) ?? '')
  return scale && mayBePrint && isPrintSize(scale.x) ? null : scale
}

function isPrintSize(microns: number): boolean {
  return PRINT_RESOLUTIONS.some((dpi) => Math.abs((dpi * microns) / MICRONS_PER_INCH - 1) < 0.005)
}

export function zeissLsm(tags: Tags): Scale {
  const at = tags.record(TAG.zeissLsm)
  if (at === undefined) return undefined

  const { file } = tags
  if (!LSM.planeScans.includes(file.uint(at + LSM.scanType, 2))) return null
  return scaleOf(file.float(at + LSM.voxelX, 8), file.float(at + LSM.voxelY, 8), 'm')
}

/** MetaMorph's and MetaXpress's TIFF files. */
export function metaSeries(tags: Tags): Scale {
  const xml = tags.text(TAG.description, /^<MetaData>/)
  if (!xml) return undefined

  const setting = (name: string) =>
    new RegExp(`id="spatial-calibration-${name}"[^<>]{0,80}value="([^"]*)`).exec(xml)?.[1] ?? ''
  if (setting('state') !== 'on') return null
  return scaleOf(Number(setting('x')), Number(setting('y')), setting('units'))
}

/** MetaMorph's STK files have a list of ids, each with a number or the offset of a value. */
export function metaMorphStack(tags: Tags): Scale {
  const start = tags.record(TAG.metaMorphSettings)
  if (start === undefined) return undefined

  const { file } = tags
  const length = Math.min(tags.count(TAG.metaMorphSettings), STK.mostSettings)
  const entries = Array.from({ length }, (_, index) => start + 8 * index)
  const settings = new Map(entries.map((at) => [file.uint(at, 4), file.uint(at + 4, 4)]))

  const [x, y, unit] = [settings.get(STK.x), settings.get(STK.y), settings.get(STK.unit)]
  if (!(settings.get(STK.isCalibrated) && x && y && unit)) return null
  return scaleOf(file.fraction(x), file.fraction(y), file.text(unit + 4, file.uint(unit, 4)))
}

export function aperio(tags: Tags): Scale {
  const size = settingOf(tags.text(TAG.description, /^Aperio /).replaceAll('|', '\n'), 'MPP')
  return size === undefined ? undefined : scaleOf(Number(size), Number(size), 'um')
}
