/** The names that programs and lab files depend on. Run as a script, it adds new ones to the list. */
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { isContractProcedure } from '@orpc/contract'
import { z } from 'zod'
import { drivers } from '../../instruments/drivers.ts'
import { createProgram } from '../../main/cli/program.ts'
import * as library from '../../main/index.ts'
import { openEngine } from '../../main/lab/engine.ts'
import { LabSchema } from '../../main/lab/file/lab-schema.ts'
import { readLab } from '../../main/lab/file/read-lab.ts'
import { contract } from '../../main/server/contract.ts'

const LIST = join(import.meta.dirname, 'surface.txt')

export function promisedNames() {
  return existsSync(LIST) ? readFileSync(LIST, 'utf8').split(/\r?\n/).filter(Boolean) : []
}

export async function offeredNames() {
  return [
    ...exported(),
    ...commands(createProgram(), 'command fiducial'),
    ...routes(contract, 'route /rpc'),
    ...withKeys('lab', jsonSchemaOf(LabSchema)),
    ...(await driverOptions()),
    ...(await toolsAndWorkflows()),
  ]
}

function exported() {
  const source = readFileSync(join(import.meta.dirname, '../../main/index.ts'), 'utf8')
  const listed = [...source.matchAll(/^export (?:type )?\{([^}]*)\}/gm)]
  const names = listed.flatMap(([, list]) => list.match(/\w+(?=\s*(,|$))/g))
  return [...Object.keys(library), ...names].map((name) => `export ${name}`)
}

function commands(command, name) {
  const flags = command.options.flatMap(({ long, argChoices = [] }) => [
    `${name} ${long}`,
    ...argChoices.map((choice) => `${name} ${long} ${choice}`),
  ])
  const below = command.commands.flatMap((each) => commands(each, `${name} ${each.name()}`))
  return [name, ...flags, ...below]
}

function routes(part, path) {
  if (isContractProcedure(part)) return [path]
  return Object.entries(part).flatMap(([name, within]) => routes(within, `${path}/${name}`))
}

async function driverOptions() {
  const names = []
  for (const [name, load] of Object.entries(drivers)) {
    names.push(...withKeys(`driver ${name}`, jsonSchemaOf((await load()).options)))
  }
  return names
}

/** Those of the built-in lab. */
async function toolsAndWorkflows() {
  const folder = mkdtempSync(join(tmpdir(), 'fiducial-'))
  const engine = await openEngine(await readLab(null), join(folder, 'experiment.db'))
  const { tools, workflows } = engine.description
  await engine.close()
  rmSync(folder, { recursive: true })

  return [
    ...tools.flatMap(({ name, schema }) => withKeys(`tool ${name}`, schema)),
    ...workflows.flatMap(({ name, schema }) => withKeys(`workflow ${name}`, schema)),
  ]
}

function jsonSchemaOf(schema) {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })
}

function withKeys(name, schema) {
  return [name, ...keysOf(schema).map((key) => `${name} ${key}`)]
}

/** The path of every key, through lists, maps and alternatives. */
function keysOf(schema) {
  const {
    properties = {},
    items,
    additionalProperties,
    anyOf = [],
    oneOf = [],
    allOf = [],
  } = schema
  const own = Object.entries(properties).flatMap(([key, within]) => [
    key,
    ...keysOf(within).map((path) => `${key}.${path}`),
  ])
  const parts = [items, additionalProperties, ...anyOf, ...oneOf, ...allOf]
  return [...own, ...parts.filter(Boolean).flatMap(keysOf)]
}

if (process.argv[1] === import.meta.filename) {
  const names = new Set([...promisedNames(), ...(await offeredNames())])
  writeFileSync(LIST, `${[...names].sort().join('\n')}\n`)
}
