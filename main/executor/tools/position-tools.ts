/** None of these moves anything. The way to a position is `set`, with all the rules that bind it. */
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { formatValue } from '../../../common/frames/units.ts'
import type { Value } from '../../../instruments/contract.ts'
import type { Coordinate } from '../../store/named-positions.ts'
import { isWritable } from '../lab-parameter.ts'
import {
  checkSettable,
  findPosition,
  goodReading,
  listPositions,
  namesake,
  type PositionLab,
} from '../named-position.ts'
import { defineTool, MINUTE_MS, type Tool } from '../tool.ts'

const Name = z.string().trim().min(1).max(100)

const MOTIONLESS = { moves: [], timeoutMs: MINUTE_MS }

export function positionTools(lab: PositionLab): Tool[] {
  return [listTool(lab), saveTool(lab), renameTool(lab), deleteTool(lab)]
}

function listTool(lab: PositionLab): Tool {
  return defineTool({
    name: 'position.list',
    description:
      "Lists the named positions. To go to one, give its values to each instrument's set. " +
      "One with a problem can't be gone to.",
    effect: 'read',
    instruments: [],
    input: z.strictObject({}),

    plan: async () => ({
      ...MOTIONLESS,
      sent: {},
      summary: 'List the named positions',
      run: async () => ({ positions: listPositions(lab) }),
    }),
  })
}

function saveTool(lab: PositionLab): Tool {
  return defineTool({
    name: 'position.save',
    description:
      "Saves a named position for later experiments too: by default the stage's x, y, z.",
    effect: 'act',
    instruments: [],
    input: z
      .strictObject({
        name: Name,
        parameters: z
          .array(z.string().meta(form({ names: 'setting' })))
          .min(1)
          .optional()
          .describe('What to save as it reads now, as instrument.name'),
        values: z
          .record(
            z.string(),
            z.union([z.number(), z.string()]).meta(form({ ofParameter: 'value' })),
          )
          .meta(form({ names: 'setting' }))
          .optional()
          .describe('Values to save in place of readings, by instrument.name'),
        replace: z.boolean().optional().describe('Overwrite a position of this name'),
      })
      .refine(({ values }) => !values || Object.keys(values).length > 0, 'values is empty'),

    async plan({ name: given, parameters, values: typed, replace }) {
      const name = (replace && namesake(lab, given)) || given
      if (!replace) checkFree(lab, name)

      const ids = parameters ?? (typed ? [] : stageOf(lab))
      const coordinates = await coordinatesOf(lab, ids, typed ?? {})
      const values = Object.fromEntries(coordinates.map((each) => [each.parameter, each.value]))

      return {
        ...MOTIONLESS,
        sent: { name, values, replace },
        summary: `Save "${name}" as ${coordinates.map(describeCoordinate).join(', ')}`,
        async run() {
          lab.positions.save(name, coordinates)
          return { name, values }
        },
      }
    },
  })
}

function renameTool(lab: PositionLab): Tool {
  return defineTool({
    name: 'position.rename',
    description: 'Renames a named position.',
    effect: 'act',
    instruments: [],
    input: z.strictObject({ name: Name, to: Name }),

    async plan({ name: given, to }) {
      const { name } = findPosition(lab, given)
      if (namesake(lab, to) !== name) checkFree(lab, to)

      return {
        ...MOTIONLESS,
        sent: { name, to },
        summary: `Rename the position "${name}" to "${to}"`,
        async run() {
          lab.positions.rename(name, to)
          return { name: to }
        },
      }
    },
  })
}

function deleteTool(lab: PositionLab): Tool {
  return defineTool({
    name: 'position.delete',
    description: 'Deletes a named position. The result keeps what it was.',
    effect: 'act',
    instruments: [],
    input: z.strictObject({ name: Name }),

    async plan({ name: given }) {
      const { name, coordinates } = findPosition(lab, given)

      return {
        ...MOTIONLESS,
        sent: { name },
        summary: `Delete the position "${name}"`,
        async run() {
          lab.positions.delete(name)
          return { deleted: name, was: [...coordinates] }
        },
      }
    },
  })
}

/** The axes of the lab's imagers, and whatever else is called x, y or z. */
function stageOf({ imagers, parameters }: PositionLab): string[] {
  const axes = imagers.flatMap(({ axes }) => Object.values(axes ?? {}))
  const stage = parameters
    .filter((each) => axes.includes(each) || /^[xyz]$/i.test(each.name))
    .filter(isWritable)

  if (stage.length > 0) return stage.map(({ id }) => id)
  throw new InputError('The lab has no stage. Say which parameters to save.')
}

async function coordinatesOf(
  lab: PositionLab,
  ids: readonly string[],
  typed: Readonly<Record<string, Value>>,
): Promise<Coordinate[]> {
  const coordinates = []

  for (const id of new Set([...Object.keys(typed), ...ids])) {
    const parameter = lab.parameter(id)
    const value = typed[id] ?? (await goodReading(lab, parameter))
    checkSettable(parameter, value)
    coordinates.push({ parameter: id, unit: parameter.unit, value })
  }
  return coordinates
}

function checkFree(lab: PositionLab, name: string): void {
  const taken = namesake(lab, name)
  if (taken) throw new InputError(`There is already a position "${taken}". Choose another name.`)
}

function describeCoordinate({ parameter, value, unit }: Coordinate): string {
  return `${parameter} ${formatValue(value, unit)}`
}
