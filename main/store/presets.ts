import type { JsonObject } from '../../common/json.ts'
import type { NotebookFile } from './named-positions.ts'

export type Preset = { readonly name: string; readonly input: JsonObject }

/** The inputs that one lab has saved by name for its workflows' forms, read afresh each time. */
export class Presets {
  readonly #file: NotebookFile
  readonly #lab: string

  constructor(file: NotebookFile, lab: string) {
    this.#file = file
    this.#lab = lab
  }

  /** In order of name. */
  of(workflow: string): Preset[] {
    const select = this.#file
      .toRead()
      ?.prepare<[string, string], { name: string; input: string }>(
        'SELECT name, input FROM presets WHERE lab = ? AND workflow = ? ORDER BY name',
      )
    const rows = select?.all(this.#lab, workflow) ?? []
    return rows.map(({ name, input }) => ({ name, input: JSON.parse(input) }))
  }

  /** Replaces any of the same name, whatever its case. */
  save(workflow: string, name: string, input: object): void {
    const replace = 'INSERT OR REPLACE INTO presets VALUES (?, ?, ?, ?)'
    this.#file.toWrite().prepare(replace).run(this.#lab, workflow, name, JSON.stringify(input))
  }

  delete(workflow: string, name: string): void {
    const remove = 'DELETE FROM presets WHERE lab = ? AND workflow = ? AND name = ?'
    this.#file.toWrite().prepare(remove).run(this.#lab, workflow, name)
  }
}
