import type { Field, FrameShape, Geometry, Line, Point } from './frame.ts'

export const PIXEL_GEOMETRY: Geometry = {
  unit: 'px',
  origin: { x: 0, y: 0 },
  perColumn: { x: 1, y: 0 },
  perRow: { x: 0, y: 1 },
}

/** Pixel coordinates count from the centre of the first pixel: x is the column, y the row. */
export function pixelToStage(geometry: Geometry, pixel: Point): Point {
  const { origin, perColumn, perRow } = geometry
  return {
    x: origin.x + pixel.x * perColumn.x + pixel.y * perRow.x,
    y: origin.y + pixel.x * perColumn.y + pixel.y * perRow.y,
  }
}

export function stageToPixel(geometry: Geometry, stage: Point): Point {
  const { origin, perColumn, perRow } = geometry
  const determinant = perColumn.x * perRow.y - perRow.x * perColumn.y
  const dx = stage.x - origin.x
  const dy = stage.y - origin.y
  return {
    x: (dx * perRow.y - dy * perRow.x) / determinant,
    y: (dy * perColumn.x - dx * perColumn.y) / determinant,
  }
}

export function pixelSizeOf({ perColumn, perRow }: Pick<Geometry, 'perColumn' | 'perRow'>): Point {
  return { x: Math.hypot(perColumn.x, perColumn.y), y: Math.hypot(perRow.x, perRow.y) }
}

/** The sides of a frame, each along the stage axis that it lies nearest to. */
export function viewOf(
  sensor: Pick<FrameShape, 'width' | 'height'>,
  matrix: Pick<Geometry, 'perColumn' | 'perRow'>,
): Pick<Field, 'width' | 'height' | 'step'> {
  const pixel = pixelSizeOf(matrix)
  const [across, down] = [sensor.width * pixel.x, sensor.height * pixel.y]
  const isOnItsSide = Math.abs(matrix.perColumn.y) > Math.abs(matrix.perColumn.x)

  return isOnItsSide
    ? { width: down, height: across, step: pixel.y }
    : { width: across, height: down, step: pixel.x }
}

export function difference(a: Point, b: Point): Point {
  return { x: a.x - b.x, y: a.y - b.y }
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y)
}

export function centrePixelOf({ width, height }: Pick<FrameShape, 'width' | 'height'>): Point {
  return { x: (width - 1) / 2, y: (height - 1) / 2 }
}

/** The frame that a scanner makes of a field. */
export function shapeOfField(field: Field, unit: string): FrameShape & { geometry: Geometry } {
  const width = Math.round(field.width / field.step)
  const height = Math.round(field.height / field.step)
  const centre = centrePixelOf({ width, height })
  const geometry = {
    unit,
    origin: { x: field.x - centre.x * field.step, y: field.y - centre.y * field.step },
    perColumn: { x: field.step, y: 0 },
    perRow: { x: 0, y: field.step },
  }
  return { width, height, geometry }
}

/** The one-row frame that a scanner makes of a line. */
export function shapeOfLine(line: Line, unit: string): FrameShape & { geometry: Geometry } {
  const width = Math.round(line.length / line.step)
  const radians = (line.angle * Math.PI) / 180
  const perColumn = { x: line.step * Math.cos(radians), y: line.step * Math.sin(radians) }
  const half = (width - 1) / 2
  const geometry = {
    unit,
    origin: { x: line.x - half * perColumn.x, y: line.y - half * perColumn.y },
    perColumn,
    perRow: { x: -perColumn.y, y: perColumn.x },
  }
  return { width, height: 1, geometry }
}
