/** Pixel sizes and data bars as the software of electron microscopes writes them. */
import { RESOLUTION_UNIT, type Scale, scaleOf, scaleOfResolution, settingOf } from './scale.ts'
import { TAG, type Tags } from './tags.ts'

/** Zeiss's older figures are for a picture of this width, whatever was stored. */
const ZEISS_WIDTH = 1024

/** Offsets from the start of the header. Version 2's fields follow the 244 bytes of version 1. */
const TVIPS = { pixelX: 244 + 2724, pixelY: 244 + 2728, mark: 244 + 6064, markValue: 0xaaaaaaaa }

/** Offsets in the header, whose entries have 8 bytes each, and in the entry of type 1. */
const SIS = { entryCount: 58, entries: 60, exponent: 10, x: 12, y: 20 }

/** The rows of text and scale bar that are added below the picture. */
export function dataBarOf(tags: Tags): number {
  const height = tags.number(TAG.height)
  const isAsScanned = feiSetting(tags, 'Image', 'ResolutionX') === tags.number(TAG.width)
  const rows = isAsScanned
    ? height - feiSetting(tags, 'Image', 'ResolutionY')
    : tescanSetting(tags, 'ImageStripSize')

  return Number.isInteger(rows) && rows > 0 && rows < height ? rows : 0
}

/** FEI and Thermo Fisher. The chamber's navigation camera gives only its field's size. */
export function fei(tags: Tags): Scale {
  const size = (pixel: string, field: string, pixels: string) =>
    feiSetting(tags, 'Scan', pixel) ||
    feiSetting(tags, 'IRBeam', field) / feiSetting(tags, 'Image', pixels)

  const x = size('PixelWidth', 'HFW', 'ResolutionX')
  return scaleOf(x, size('PixelHeight', 'VFW', 'ResolutionY') || x, 'm') ?? undefined
}

function feiSetting(tags: Tags, section: string, key: string): number {
  const ini = `${tags.text(TAG.feiHelios)}\n${tags.text(TAG.feiSfeg)}`
  const lines = ini.split(/^\[/m).find((part) => part.startsWith(`${section}]`))
  return Number(settingOf(lines ?? '', key))
}

export function zeissSem(tags: Tags): Scale {
  const text = tags.text(TAG.zeissSem)
  if (!text) return undefined

  const stated = (key: string, factor: number) => {
    const [size, unit = ''] = settingOf(text, key)?.split(/ +/) ?? []
    return scaleOf(Number(size) * factor, Number(size) * factor, unit)
  }
  const factor = ZEISS_WIDTH / tags.number(TAG.width)
  const metres = Number(text.split(/\r\n?|\n/, 4)[3]) * factor
  return (
    stated('Image Pixel Size', 1) ?? scaleOf(metres, metres, 'm') ?? stated('Pixel Size', factor)
  )
}

export function tescan(tags: Tags): Scale {
  const [x, y] = [tescanSetting(tags, 'PixelSizeX'), tescanSetting(tags, 'PixelSizeY')]
  return scaleOf(x, y, 'm') ?? undefined
}

/** Its lines of text follow a binary thumbnail. */
function tescanSetting(tags: Tags, key: string): number {
  return Number(new RegExp(`${key}=([\\d.eE+-]+)`).exec(tags.text(TAG.tescan))?.[1])
}

/** Version 1 of the header has only the camera's own pixel, and leaves the rest to the resolution. */
export function tvips(tags: Tags): Scale {
  const at = tags.record(TAG.tvips)
  if (at === undefined) return undefined

  const { file } = tags
  if (file.uint(at, 4) === 2 && file.uint(at + TVIPS.mark, 4) === TVIPS.markValue) {
    return scaleOf(file.float(at + TVIPS.pixelX, 4), file.float(at + TVIPS.pixelY, 4), 'nm')
  }
  const isMetric = tags.number(TAG.resolutionUnit) === RESOLUTION_UNIT.centimetre
  return isMetric ? scaleOfResolution(tags, 'cm') : null
}

/** Gatan's. Other programs use the same private tags, but not for a unit and a number. */
export function digitalMicrograph(tags: Tags): Scale {
  const [x, y] = [tags.number(TAG.gatanXScale), tags.number(TAG.gatanYScale)]
  const [unit, yUnit] = [tags.text(TAG.gatanXUnit), tags.text(TAG.gatanYUnit)]
  return x && unit ? scaleOf(x, y, unit, yUnit) : undefined
}

/** analySIS, iTEM and cellSens. */
export function olympusSis(tags: Tags): Scale {
  const { file } = tags
  const start = tags.record(TAG.olympusSis)
  if (start === undefined || file.text(start, 4) !== 'SIS0') return undefined

  const length = file.uint(start + SIS.entryCount, 2)
  const entries = Array.from({ length }, (_, index) => start + SIS.entries + 8 * index)
  const general = entries.find((entry) => file.uint(entry, 2) === 1)
  if (general === undefined) return undefined

  // A picture with no calibration has pixels of a metre. The exponent is signed.
  const at = file.uint(general + 4, 4)
  const exponent = (file.uint(at + SIS.exponent, 2) << 16) >> 16
  const metres = (offset: number) => file.float(at + offset, 8) * 10 ** exponent
  return metres(SIS.x) < 1 ? scaleOf(metres(SIS.x), metres(SIS.y), 'm') : null
}

/** SightX's resolution is that on the screen of a TEM, which is divided by the magnification. */
export function jeol(tags: Tags): Scale {
  const xml = tags.text(TAG.description, /<TemReporter\b/)
  if (!xml) return undefined

  const imaging = xml.slice(xml.indexOf('<ImageFormingSystem>'))
  const element = (name: string) => new RegExp(`<${name}>([^<]*)`).exec(imaging)?.[1]
  if (!xml.includes('<EosMode>eosTEM<') || element('ModeString') !== 'MAG') return null

  const isInches = tags.number(TAG.resolutionUnit) === RESOLUTION_UNIT.inch
  const screen = scaleOfResolution(tags, isInches ? 'inch' : 'cm')
  const magnification = Number(element('SelectorValue'))
  return screen && scaleOf(screen.x / magnification, screen.y / magnification, 'um')
}
