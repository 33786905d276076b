/** The tools with which a flow's agents share values. */
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import type { Json } from '../../../common/json.ts'
import { schemaCheck } from '../../../common/json-schema.ts'
import { suggestName } from '../../../common/nearest-name.ts'
import type { Transaction } from '../../executor/executor.ts'
import { jsonSchemaOf, parseInput } from '../../executor/parse-input.ts'
import { Board, boardOwnerOf } from '../../store/boards.ts'
import type { Run } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import type { Place } from '../../store/table.ts'
import { latestCheckpoint } from '../../tasks/run-rows.ts'
import type { Assistant } from '../assistant.ts'
import type { ToolOffer } from '../models/model.ts'
import { BoardKey, type BoardKeys } from './board-keys.ts'

/** A value goes into a model's context whole. */
const MOST_CHARACTERS = 16_000
const MOST_KEYS = 100
const MOST_WRITES = 2000

const Read = z.strictObject({ key: BoardKey })

const Write = z.strictObject({
  key: BoardKey,
  value: z.custom<Json>((value) => value !== undefined, 'is missing').describe('Any JSON'),
  version: z.int().min(0).describe('The version that you are replacing, or 0 for the first'),
})

export const BOARD_TOOLS: readonly ToolOffer[] = [
  {
    name: 'blackboard.read',
    description: "Reads a value that the team's agents share, with its version and any schema.",
    schema: jsonSchemaOf(Read),
  },
  {
    name: 'blackboard.write',
    description: 'Replaces a shared value. It is refused if another agent has written it since.',
    schema: jsonSchemaOf(Write),
  },
]

export class Blackboard {
  readonly #store: Store
  readonly #board: Board
  readonly #declared: ReadonlyMap<string, BoardKeys[string]>

  /** The board of the flow that a run is part of, if it is part of one. */
  static of(assistant: Assistant, store: Store, run: number): Blackboard | undefined {
    const owner = boardOwnerOf(store, run)
    const keys = keysOf(assistant, store, owner)
    return keys && new Blackboard(store, owner.id, keys)
  }

  private constructor(store: Store, owner: number, keys: BoardKeys) {
    this.#store = store
    this.#board = new Board(store, owner)
    this.#declared = new Map(Object.entries(keys))
  }

  /** For a model's briefing. */
  describe(): string {
    const written = new Map(this.#board.index().map(({ key, ...latest }) => [key, latest]))
    const keys = [...new Set([...this.#declared.keys(), ...written.keys()])].map((key) => {
      return { key, version: 0, ...written.get(key), ...this.#declared.get(key) }
    })
    return keys.length > 0 ? `On the blackboard: ${JSON.stringify(keys)}` : ''
  }

  read(input: Json): Transaction {
    const { key } = parseInput('blackboard.read', Read, input)

    return {
      summary: `Read ${key} from the blackboard`,
      run: () => {
        this.#checkDeclared(key)
        const { version = 0, value = null, author } = this.#board.latest(key) ?? {}
        return { version, value, author, ...this.#declared.get(key) }
      },
    }
  }

  write(input: Json, place: Place, author: string): Transaction {
    const { key, value, version: replaced } = parseInput('blackboard.write', Write, input)

    return {
      summary: `Write ${key} on the blackboard`,
      run: () => {
        this.#checkDeclared(key)
        this.#checkCurrent(key, replaced)
        this.#checkValue(key, value)
        this.#checkRoom(replaced === 0)

        const version = replaced + 1
        this.#store.boardWrites.append(place, {
          board: this.#board.id,
          key,
          version,
          value,
          author,
        })
        return { version }
      },
    }
  }

  #checkDeclared(key: string): void {
    if (this.#declared.size === 0 || this.#declared.has(key)) return

    const advice = suggestName(key, [...this.#declared.keys()])
    throw new InputError(`The blackboard has no key "${key}". ${advice}`)
  }

  #checkCurrent(key: string, replaced: number): void {
    const latest = this.#board.latest(key)
    if (replaced === (latest?.version ?? 0)) return
    if (!latest) throw new InputError(`${key} has not been written yet, so give version 0.`)

    const { version, author, value } = latest
    throw new InputError(
      `${key} is at version ${version}, not ${replaced}. ${author} wrote ${JSON.stringify(value)}.`,
    )
  }

  #checkValue(key: string, value: Json): void {
    const { length } = JSON.stringify(value)
    if (length > MOST_CHARACTERS) {
      throw new InputError(
        `The value has ${length} characters, and the limit is ${MOST_CHARACTERS}.`,
      )
    }

    const schema = this.#declared.get(key)?.schema
    const problem = schema && schemaCheck(schema, 'the value')(value)
    if (problem) throw new InputError(`That does not fit the schema of ${key}: ${problem}.`)
  }

  #checkRoom(isNewKey: boolean): void {
    const index = this.#board.index()
    if (isNewKey && index.length >= MOST_KEYS) {
      throw new InputError(`The blackboard is full: it holds ${MOST_KEYS} keys.`)
    }
    if (index.reduce((writes, { version }) => writes + version, 0) >= MOST_WRITES) {
      throw new InputError(`The blackboard is full: it has taken ${MOST_WRITES} writes.`)
    }
  }
}

/** A branch of one agent's run has left its flow, and keeps the keys that it had there. */
function keysOf(assistant: Assistant, store: Store, owner: Run): BoardKeys | undefined {
  const workflow = assistant.workflows.find(({ name }) => name === owner.workflow)
  if (workflow?.blackboard) {
    return workflow.blackboard(workflow.state.parse(latestCheckpoint(store, owner.id).state))
  }

  if (owner.branchedFrom === null) return undefined
  return keysOf(
    assistant,
    store,
    boardOwnerOf(store, store.checkpoints.get(owner.branchedFrom).run),
  )
}
