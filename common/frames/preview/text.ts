import { type Canvas, ink } from './canvas.ts'

/** 5 x 7 dots, a row to a number. sharp's WebAssembly build can't draw text. */
const GLYPHS: Readonly<Record<string, readonly number[]>> = {
  '0': [14, 17, 17, 17, 17, 17, 14],
  '1': [4, 12, 4, 4, 4, 4, 14],
  '2': [14, 17, 1, 2, 4, 8, 31],
  '3': [14, 17, 1, 6, 1, 17, 14],
  '4': [2, 6, 10, 18, 31, 2, 2],
  '5': [31, 16, 30, 1, 1, 17, 14],
  '6': [6, 8, 16, 30, 17, 17, 14],
  '7': [31, 1, 2, 4, 8, 8, 8],
  '8': [14, 17, 17, 14, 17, 17, 14],
  '9': [14, 17, 17, 15, 1, 2, 12],
  '-': [0, 0, 0, 31, 0, 0, 0],
  '.': [0, 0, 0, 0, 0, 12, 12],
  '(': [2, 4, 8, 8, 8, 4, 2],
  ')': [8, 4, 2, 2, 2, 4, 8],
  ' ': [],
  c: [0, 0, 14, 16, 16, 17, 14],
  e: [0, 0, 14, 17, 31, 16, 14],
  m: [0, 0, 26, 21, 21, 21, 21],
  n: [0, 0, 22, 25, 17, 17, 17],
  p: [0, 0, 30, 17, 17, 17, 30, 16, 16],
  s: [0, 0, 15, 16, 14, 1, 30],
  u: [0, 0, 17, 17, 17, 19, 13],
  x: [0, 0, 17, 10, 4, 10, 17],
  y: [0, 0, 17, 17, 17, 17, 15, 1, 14],
}

const DOT = 2
const ADVANCE = 6 * DOT
export const TEXT_HEIGHT = 7 * DOT

export function canDraw(text: string): boolean {
  return [...text].every((character) => character in GLYPHS)
}

export function textWidth(text: string): number {
  return text.length * ADVANCE - DOT
}

export function drawText(canvas: Canvas, text: string, left: number, top: number): void {
  for (const [position, character] of [...text].entries()) {
    for (const [row, dots] of (GLYPHS[character] ?? []).entries()) {
      for (let column = 0; column < 5; column++) {
        if ((dots & (16 >> column)) === 0) continue

        const x = left + position * ADVANCE + column * DOT
        ink(canvas, { left: x, top: top + row * DOT, width: DOT, height: DOT })
      }
    }
  }
}
