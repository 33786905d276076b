import { join } from 'node:path'
import type { Frame } from '../../../common/frames/frame.ts'
import { examine, type Fingerprint } from './examine.ts'
import { type Entry, isSameFile, listFiles } from './listing.ts'
import { type Patience, WatchedFile } from './watched-file.ts'

export interface WatchOptions extends Patience {
  readonly folder: string
  readonly skip: number
  isWanted(name: string): boolean
  log(text: string): void
}

export type Picture = { readonly name: string; readonly frame: Frame; readonly print: Fingerprint }

/** How many of the files that are already there are opened, to see whether they are finished. */
const NEWEST_OPENED = 3

/** One wait for a picture that is begun after `begin`. It polls, since a share sends no events. */
export class FolderWatch {
  /** Why the file that changed last was not taken. */
  hint = ''

  readonly #options: WatchOptions
  #files: WatchedFile[] = []
  /** Those that the last listing lost. */
  #missing: WatchedFile[] = []
  #begun = 0

  constructor(options: WatchOptions) {
    this.#options = options
  }

  /** `previous` is the picture that the last wait gave, which is known to be whole. */
  async begin(previous: Fingerprint | undefined): Promise<void> {
    const { folder, isWanted } = this.#options
    const entries = await listFiles(folder)
    this.#files = entries.map((entry) => new WatchedFile(entry, { wasThere: true }))

    const wanted = this.#files.filter(({ entry }) => isWanted(entry.name))
    for (const file of wanted.slice(-NEWEST_OPENED).reverse()) {
      const found = await examine(join(folder, file.entry.name))
      const print = 'print' in found ? found.print : undefined
      file.held(print, print?.digest === previous?.digest)
    }
  }

  /** Looks once. */
  async poll(signal: AbortSignal): Promise<Picture | undefined> {
    this.#follow(await listFiles(this.#options.folder))

    for (const file of this.#files) {
      if (!file.needsLook || !this.#options.isWanted(file.entry.name)) continue
      signal.throwIfAborted()

      const picture = await this.#look(file)
      if (picture) return picture
    }
    return undefined
  }

  async #look(file: WatchedFile): Promise<Picture | undefined> {
    const { name } = file.entry
    const found = await examine(join(this.#options.folder, name))

    if ('problem' in found) {
      file.holds(undefined, this.#options)
      this.hint = found.problem
      return undefined
    }
    if (!file.holds(found.print, this.#options)) {
      this.hint = `${name} was begun too early, was still changing, or held the same picture.`
      return undefined
    }

    const ordinal = file.ordinal ?? this.#begun++
    file.ordinal = undefined
    if (ordinal >= this.#options.skip) return { name, ...found }

    this.hint = `${name} was skipped, as its exposure may have begun too early. If you take each picture by hand, set skip: 0.`
    this.#options.log(this.hint)
    return undefined
  }

  /** Matches a new listing with the files so far: by identity if renamed, and else by name. */
  #follow(entries: readonly Entry[]): void {
    const listed = new Map(entries.map((entry) => [entry.name, entry]))
    const byName = new Map(this.#files.map((file) => [file.entry.name, file]))
    const displaced = this.#files.filter(({ entry }) => {
      const now = listed.get(entry.name)
      return !now || !isSameFile(entry, now)
    })

    // A listing may catch a rename halfway, and show the file under neither name.
    const leads = Map.groupBy([...displaced, ...this.#missing], ({ entry }) => entry.inode)
    const unseen = new Set([...this.#files, ...this.#missing])
    const claim = (file?: WatchedFile) => (file && unseen.delete(file) ? file : undefined)

    const renamed = entries.map((entry) => {
      const before = byName.get(entry.name)
      if (before && isSameFile(before.entry, entry)) return undefined
      return claim(leads.get(entry.inode)?.find((each) => isSameFile(each.entry, entry)))
    })
    const wasListed = new Set(this.#files)

    this.#files = entries.map((entry, index) => {
      const file = renamed[index] ?? claim(byName.get(entry.name))
      file?.update(entry)
      return file ?? this.#welcome(entry)
    })
    this.#missing = [...unseen].filter((file) => wasListed.has(file))
  }

  #welcome(entry: Entry): WatchedFile {
    const file = new WatchedFile(entry, { wasThere: false })
    if (this.#options.isWanted(entry.name)) file.ordinal = this.#begun++
    else this.hint ||= `${entry.name} came, but its name doesn't match.`
    return file
  }
}
