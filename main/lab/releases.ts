import { readChoices, updateChoices } from './choices.ts'
import { choiceKey, dataFolder } from './locations.ts'

/** The instruments that were released together, and so are taken back together. */
type Group = readonly string[]

/** Which of a lab's instruments the operator has released to their own software. */
export class Releases {
  #groups: readonly Group[]
  readonly #save: (groups: readonly Group[]) => void

  /** Kept for every later engine, command and watchdog of this lab, whatever its experiment. */
  static of(lab: string | null): Releases {
    const key = choiceKey(lab)

    return new Releases(readChoices(dataFolder()).released[key], (groups) => {
      updateChoices(dataFolder(), ({ released }) => {
        if (groups.length > 0) released[key] = groups.map((group) => [...group])
        else delete released[key]
      })
    })
  }

  constructor(groups: readonly Group[] = [], save: (groups: readonly Group[]) => void = () => {}) {
    this.#groups = groups
    this.#save = save
  }

  get names(): string[] {
    return [...new Set(this.#groups.flat())]
  }

  has(name: string): boolean {
    return this.#groups.some((group) => group.includes(name))
  }

  /** What comes back with this instrument. One that is also made of another released one doesn't. */
  freedWith(name: string): string[] {
    const staying = this.#without(name).flat()
    return this.names.filter((each) => !staying.includes(each))
  }

  add(group: Group): void {
    this.#replace([...this.#groups, group])
  }

  remove(name: string): void {
    this.#replace(this.#without(name))
  }

  #without(name: string): Group[] {
    return this.#groups.filter((group) => !group.includes(name))
  }

  #replace(groups: readonly Group[]): void {
    this.#save(groups)
    this.#groups = groups
  }
}
