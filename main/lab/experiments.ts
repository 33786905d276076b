/** A lab's experiments, each a database of its own. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type ExperimentSummary, summaryOf } from '../store/experiment.ts'
import { readChoices, updateChoices } from './choices.ts'
import {
  canonical,
  choiceKey,
  databaseOf,
  dataFolder,
  defaultDatabase,
  type Location,
  savedLabFile,
} from './locations.ts'

/** The latest first. One that has been moved away, or can't be read, is left out. */
export function experimentsOf(location: Location): ExperimentSummary[] {
  return databasesOf(location)
    .flatMap((database) => summaryOf(database) ?? [])
    .toSorted((a, b) => b.usedAt - a.usedAt)
}

/** Beside the open database, so that it is on the same disk and has the same calibrations. */
export function newDatabase({ database }: Location, name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
  const day = new Date().toLocaleDateString('sv') // Swedish writes dates as 2026-12-31.
  const stem = [...[day, ...words].join('-')].slice(0, 50).join('')

  for (let count = 1; ; count++) {
    const file = join(dirname(database), count === 1 ? `${stem}.db` : `${stem}-${count}.db`)
    if (!existsSync(file)) return file
  }
}

/** Makes `to` what its lab opens from now on, and keeps the experiments of `from` on its list. */
export function rememberExperiment(to: Location, from: Location): void {
  const known = [...new Set([...databasesOf(from), ...databasesOf(to)])]
  updateChoices(dataFolder(), ({ experiments }) => {
    experiments[choiceKey(to.lab)] = { current: to.database, known }
  })
}

/** The saved lab, as it is made, goes on with the built-in one's experiments. Returns the undoing. */
export function inheritExperiments(savedLab: string): () => void {
  const builtIn = { lab: null, database: canonical(databaseOf(null)) }
  rememberExperiment({ ...builtIn, lab: savedLab }, builtIn)

  return () => {
    updateChoices(dataFolder(), ({ experiments }) => void delete experiments[choiceKey(savedLab)])
  }
}

/** Whether this is the saved lab, and was made by a change to the built-in one. */
export function wasBuiltIn(lab: string): boolean {
  if (choiceKey(lab) !== choiceKey(savedLabFile())) return false

  const known = readChoices(dataFolder()).experiments[choiceKey(lab)]?.known ?? []
  return known.includes(canonical(defaultDatabase(null)))
}

function databasesOf({ lab, database }: Location): string[] {
  const known = readChoices(dataFolder()).experiments[choiceKey(lab)]?.known ?? []
  return [...new Set([...known, canonical(defaultDatabase(lab)), database])]
}
