import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import { type Clock, systemClock } from '../../common/clock.ts'
import type { Point } from '../../common/frames/frame.ts'
import type { Matrix } from '../../common/frames/matrix.ts'
import { withoutEarlierSecrets } from './earlier-secrets.ts'
import { NamedPositions } from './named-positions.ts'
import { type FileFormat, openDatabase } from './open-database.ts'
import { Presets } from './presets.ts'
import { NOTE_TABLES } from './search-schema.ts'

/** A released migration is never edited. */
export const NOTEBOOK: FileFormat = {
  applicationId: 0x4669644e, // "FidN"
  migrations: [
    `
    CREATE TABLE calibrations (
      id INTEGER PRIMARY KEY,
      lab TEXT NOT NULL,
      imager TEXT NOT NULL,
      setup TEXT NOT NULL,
      at INTEGER NOT NULL,
      measured TEXT -- Null where the operator dropped the one before.
    ) STRICT;
    CREATE INDEX calibrationsByImager ON calibrations (lab, imager, setup);

    CREATE TABLE namedPositions (
      id INTEGER PRIMARY KEY,
      lab TEXT NOT NULL,
      name TEXT NOT NULL,
      coordinates TEXT NOT NULL,
      at INTEGER NOT NULL,
      UNIQUE (lab, name)
    ) STRICT;
    ${NOTE_TABLES}
    `,
    `
    CREATE TABLE presets (
      lab TEXT NOT NULL,
      workflow TEXT NOT NULL,
      name TEXT NOT NULL COLLATE NOCASE,
      input TEXT NOT NULL,
      PRIMARY KEY (lab, workflow, name)
    ) STRICT;
    `,
  ],
}

/** Whose calibration it is. Labs share a notebook, and many call their imager `scope`. */
export type ImagerKey = {
  /** The lab file's path, or its name if it is beside the notebook. Empty for the built-in lab. */
  readonly lab: string
  readonly imager: string
  /** Its driver and that driver's options, as text. */
  readonly setup: string
}

export type MeasuredCalibration = {
  readonly unit: string
  /** The size in pixels of the frames that it was measured on. */
  readonly width: number
  readonly height: number
  /** The pixel-to-stage matrix of those frames: as measured, and as their driver gave it. */
  readonly matrix: Matrix
  readonly reported: Matrix | null
  readonly backlash: Point
  /** The largest disagreement between a move and the fit, in pixels. */
  readonly residual: number
}

export type Calibration = MeasuredCalibration & { readonly id: number; readonly at: number }

/** One imager's calibrations. They are only ever appended to. */
export interface Calibrations {
  current(): Calibration | undefined
  keep(measured: MeasuredCalibration): void
  drop(): void
}

type Row = { readonly id: number; readonly at: number; readonly measured: string | null }

/** Options that have no bearing on where a pixel lies: times, bounds, words, and a simulator's luck. */
const INCIDENTAL = /Ms$|^(description|limits|tolerance|overshoot|seed|noise|faults)$/

function geometryOf(setup: string): string {
  const entries = Object.entries(JSON.parse(setup)).map(([name, entry]) => {
    return [name, JSON.stringify(entry, (key, value) => (INCIDENTAL.test(key) ? undefined : value))]
  })
  return JSON.stringify(entries)
}

const HAS_ENTRIES = `SELECT 1 FROM calibrations WHERE lab = @from
  UNION ALL SELECT 1 FROM namedPositions WHERE lab = @from
  UNION ALL SELECT 1 FROM notes WHERE namespace = @from`

const MERGE = [
  `UPDATE namedPositions SET name = name || ' (earlier)' WHERE lab = @into
     AND lower(name) IN (SELECT lower(name) FROM namedPositions WHERE lab = @from)`,
  'UPDATE namedPositions SET lab = @into WHERE lab = @from',
  'UPDATE calibrations SET lab = @into WHERE lab = @from',
  'UPDATE notes SET namespace = @into WHERE namespace = @from',
  'UPDATE searchEntries SET scope = @into WHERE scope = @from',
]

/** What outlasts an experiment. All the databases of a folder share one, made at its first entry. */
export class Notebook {
  readonly file: string
  readonly #clock: Clock
  readonly #access = { toRead: () => this.#existing(), toWrite: () => this.#open() }
  #sqlite: Sqlite.Database | undefined

  constructor(database: string, clock = systemClock) {
    this.#clock = clock
    this.file = join(dirname(database), 'fiducial-notebook.sqlite')
  }

  calibrationsOf(key: ImagerKey): Calibrations {
    return {
      current: () => this.#latest(key),
      keep: (measured) => this.#append(key, JSON.stringify(measured)),
      drop: () => this.#append(key, null),
    }
  }

  /** `lab` is as in an ImagerKey. */
  positionsOf(lab: string): NamedPositions {
    return new NamedPositions(this.#access, lab, this.#clock)
  }

  presetsOf(lab: string): Presets {
    return new Presets(this.#access, lab)
  }

  /**
   * Gives all that is kept under one lab to another: 0.1.0 began a new one when the built-in lab was
   * saved. Of two positions with one name, that of `into` is renamed.
   */
  merge(from: string, into: string): void {
    const sqlite = this.#existing()
    if (!sqlite?.prepare(HAS_ENTRIES).get({ from })) return

    const move = sqlite.transaction(() => {
      for (const update of MERGE) sqlite.prepare(update).run({ from, into })
    })
    move.immediate()
  }

  close(): void {
    this.#sqlite?.close()
  }

  /** Read afresh each time, since another engine may have written. */
  #latest(key: ImagerKey): Calibration | undefined {
    const row = this.#latestRow(key) ?? (this.#scrubSetups(key) ? this.#latestRow(key) : undefined)
    return row?.measured ? { ...JSON.parse(row.measured), id: row.id, at: row.at } : undefined
  }

  #latestRow({ lab, imager, setup }: ImagerKey): Row | undefined {
    const select = this.#existing()?.prepare<[string, string], Row & { setup: string }>(
      'SELECT id, at, measured, setup FROM calibrations WHERE lab = ? AND imager = ? ORDER BY id DESC',
    )
    const wanted = geometryOf(setup)
    return select?.all(lab, imager).find((row) => geometryOf(row.setup) === wanted)
  }

  /** Whether any calibration was kept under this very setup, but with a secret still in it. */
  #scrubSetups({ lab, imager, setup }: ImagerKey): boolean {
    const select = this.#existing()?.prepare<[string, string], { setup: string }>(
      'SELECT DISTINCT setup FROM calibrations WHERE lab = ? AND imager = ?',
    )
    const earlier = select?.all(lab, imager).map((row) => row.setup) ?? []
    const same = earlier.filter((each) => withoutEarlierSecrets(each, setup) === setup)

    for (const each of same) {
      const update = 'UPDATE calibrations SET setup = ? WHERE lab = ? AND imager = ? AND setup = ?'
      this.#open().prepare(update).run(setup, lab, imager, each)
    }
    return same.length > 0
  }

  #append(key: ImagerKey, measured: string | null): void {
    const insert = this.#open().prepare(
      'INSERT INTO calibrations VALUES (NULL, @lab, @imager, @setup, @at, @measured)',
    )
    insert.run({ ...key, at: this.#clock.now(), measured })
  }

  #existing(): Sqlite.Database | undefined {
    return this.#sqlite || existsSync(this.file) ? this.#open() : undefined
  }

  #open(): Sqlite.Database {
    this.#sqlite ??= openDatabase(this.file, NOTEBOOK)
    return this.#sqlite
  }
}
