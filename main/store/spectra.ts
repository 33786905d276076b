import { hash } from 'node:crypto'
import { InputError } from '../../common/errors.ts'
import { type DType, type Pixels, pixelArrays } from '../../common/frames/frame.ts'
import type { Spectrum, SpectrumAxis } from '../../common/spectrum.ts'
import type { Connection } from './connection.ts'
import type { Place } from './table.ts'

/** All of a spectrum but its numbers. */
export type SpectrumRecord = Place & {
  readonly id: number
  /** The detector, as `instrument.name`. */
  readonly source: string
  /** Of its values. */
  readonly unit: string
  readonly dtype: DType
  readonly length: number
  /** Spectra with the same axis have the same number here. Null if it goes by channel. */
  readonly axisId: number | null
  readonly at: number
}

export type SpectrumOrigin = Pick<SpectrumRecord, 'run' | 'step' | 'source' | 'unit'>

export type StoredSpectrum = SpectrumRecord & Spectrum

/** It has its id, and exists only once it is inserted. */
export type StagedSpectrum = Omit<StoredSpectrum, 'axisId'>

type AxisRow = { readonly name: string; readonly unit: string; readonly bytes: Uint8Array }

const SEARCHED = 1000

const RECORD = 'id, run, step, source, unit, dtype, length, axisId, at'

/**
 * Spectra are small enough to be committed with their call's outcome, at no further sync. They are
 * not on the change feed: a result or a measurement has a spectrum's id, by which it is fetched.
 */
export class Spectra {
  readonly #connection: Connection
  #lastId: number | undefined

  constructor(connection: Connection) {
    this.#connection = connection
  }

  /** Copies the numbers, since a driver may fill the same array again. */
  stage({ values, axis }: Spectrum, origin: SpectrumOrigin): StagedSpectrum {
    const highest = this.#connection.sql<number>('SELECT coalesce(max(id), 0) FROM spectra')
    this.#lastId = (this.#lastId ?? highest.pluck().get() ?? 0) + 1

    const dtype = dtypeOf(values)
    return {
      ...origin,
      id: this.#lastId,
      dtype,
      length: values.length,
      at: this.#connection.clock.now(),
      values: new pixelArrays[dtype](values),
      axis: axis && { ...axis, values: new Float64Array(axis.values) },
    }
  }

  insert({ values, axis, ...record }: StagedSpectrum): void {
    const insert = this.#connection.sql(`INSERT INTO spectra (${RECORD}, bytes)
      VALUES (@id, @run, @step, @source, @unit, @dtype, @length, @axisId, @at, @bytes)`)

    this.#connection.commit(() => {
      insert.run({ ...record, axisId: axis ? this.#idOf(axis) : null, bytes: bytesOf(values) })
    })
  }

  get(id: number): SpectrumRecord {
    const select = this.#connection.sql<SpectrumRecord>(
      `SELECT ${RECORD} FROM spectra WHERE id = ?`,
    )
    const record = this.#connection.read(() => select.get(id))
    if (!record) throw new InputError(`There is no spectrum ${id}.`)
    return record
  }

  /** A detector's latest, unless very many have been stored since. */
  latestOf(source: string): SpectrumRecord | undefined {
    const select = this.#connection.sql<SpectrumRecord>(`SELECT ${RECORD} FROM spectra
      WHERE id > (SELECT max(id) FROM spectra) - ${SEARCHED} AND source = ? ORDER BY id DESC`)
    return this.#connection.read(() => select.get(source))
  }

  load(id: number): StoredSpectrum {
    const record = this.get(id)
    const select = this.#connection.sql<Uint8Array>('SELECT bytes FROM spectra WHERE id = ?')
    const bytes = this.#connection.read(() => select.pluck().get(id)) ?? []

    const values = new pixelArrays[record.dtype](new Uint8Array(bytes).buffer)
    return { ...record, values, axis: this.#axis(record.axisId) }
  }

  #axis(id: number | null): SpectrumAxis | undefined {
    const select = this.#connection.sql<AxisRow>('SELECT * FROM spectrumAxes WHERE id = ?')
    const row = this.#connection.read(() => select.get(id))
    if (!row) return undefined

    const values = new Float64Array(new Uint8Array(row.bytes).buffer)
    return { name: row.name, unit: row.unit, values }
  }

  /** Each distinct axis is kept once. */
  #idOf({ name, unit, values }: SpectrumAxis): number {
    const bytes = bytesOf(values)
    const digest = JSON.stringify([name, unit, hash('sha256', bytes)])
    const select = this.#connection.sql<number>('SELECT id FROM spectrumAxes WHERE digest = ?')
    const insert = this.#connection.sql('INSERT INTO spectrumAxes VALUES (NULL, ?, ?, ?, ?)')
    return (
      select.pluck().get(digest) ?? Number(insert.run(digest, name, unit, bytes).lastInsertRowid)
    )
  }
}

/** A user's driver may well give a plain list. */
function dtypeOf(values: Pixels): DType {
  const dtypes = Object.keys(pixelArrays) as DType[]
  return dtypes.find((dtype) => values instanceof pixelArrays[dtype]) ?? 'float64'
}

function bytesOf({ buffer, byteOffset, byteLength }: Pixels): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength)
}
