/** The names that the user docs promise. Run as a script, it adds newly shown ones to the list. */
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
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

const ROOT = join(import.meta.dirname, '../..')
const LIST = join(import.meta.dirname, 'surface.txt')

/** What these pages name is the inside of Fiducial, and no promise. */
const FOR_CONTRIBUTORS = /^(architecture|benchmarks|reliability|contribut|develop)/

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

/** The code on each page of the user docs: blocks, spans, and headings that are a name. */
function codeOfUserDocs() {
  const pages = readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((page) => page.endsWith('.md') && !FOR_CONTRIBUTORS.test(page))
    .map((page) => join('docs', page))

  return ['README.md', ...pages].map((page) => {
    const text = readFileSync(join(ROOT, page), 'utf8')
    return (text.match(/```.*?```|`[^`]+`|^#+ [a-z][^\n]*/gms) ?? []).join('\n')
  })
}

/**
 * One page must have every word of the name in its code, but for `scope`, which is only the
 * built-in lab's name for its instrument. A route must stand as `api.its.path`.
 */
export function isShown(name, pages) {
  const [kind, ...path] = name.split(' ')
  const words =
    kind === 'route'
      ? [path[0].replace('/rpc', 'api').replaceAll('/', '.')]
      : path.flatMap((part) => part.split('.')).filter((word) => word !== 'scope')

  const patterns = words.map((word) => {
    return new RegExp(`(?<![\\w-])${word.replace(/[.$]/g, '\\$&')}(?![\\w-])`)
  })
  return pages.some((code) => patterns.every((pattern) => pattern.test(code)))
}

function exported() {
  const source = readFileSync(join(ROOT, 'main/index.ts'), 'utf8')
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
  const pages = codeOfUserDocs()
  const shown = (await offeredNames()).filter((name) => isShown(name, pages))
  const names = new Set([...promisedNames(), ...shown])
  writeFileSync(LIST, `${[...names].sort().join('\n')}\n`)
}
