import { isDeepStrictEqual } from 'node:util'
import type { Fingerprint } from './examine.ts'
import { type Entry, isUnchanged } from './listing.ts'

export interface Patience {
  /** How long a picture with no end mark must stay the same. */
  readonly quietMs: number
  /** The same, for one whose last pixels look unwritten. */
  readonly pauseMs: number
}

/** One file, followed through its writes and renames during one wait. */
export class WatchedFile {
  entry: Entry
  /** Its place among the pictures that were begun during the wait, once that is known. */
  ordinal: number | undefined

  /** Whether what is being written to it may have been begun before the wait. */
  #isEarly: boolean
  #needsLook: boolean
  #finished: Fingerprint | undefined
  #candidate: { readonly digest: string; readonly since: number } | undefined

  constructor(entry: Entry, { wasThere }: { readonly wasThere: boolean }) {
    this.entry = entry
    this.#isEarly = wasThere
    this.#needsLook = !wasThere
  }

  get needsLook(): boolean {
    return this.#needsLook
  }

  update(entry: Entry): void {
    if (!isUnchanged(this.entry, entry)) this.#needsLook = true
    this.entry = entry
  }

  /** Notes what it held when the wait began. If that was whole, its next picture is a new one. */
  held(print: Fingerprint | undefined, isKnownWhole: boolean): void {
    if (print && (isKnownWhole || !this.#looksUnwritten(print))) this.#finish(print)
    else this.#needsLook = true
  }

  /** Notes what it holds now, and tells whether that is a finished picture, begun in the wait. */
  holds(print: Fingerprint | undefined, { quietMs, pauseMs }: Patience): boolean {
    if (!print || print.digest === this.#finished?.digest) {
      this.#candidate = undefined
      return false
    }

    const now = performance.now()
    if (print.digest !== this.#candidate?.digest) {
      this.#candidate = { digest: print.digest, since: now }
    }

    const neededMs = this.#looksUnwritten(print) ? Math.max(pauseMs, quietMs) : quietMs
    if (!print.isSealed && now - this.#candidate.since < neededMs) return false

    const isNew = !this.#isEarly
    this.#finish(print)
    return isNew
  }

  /** A file that was made at its full size ends in zeros, and one written over, as it did before. */
  #looksUnwritten({ isSealed, tail }: Fingerprint): boolean {
    if (isSealed) return false
    return tail.every((value) => value === 0) || isDeepStrictEqual(tail, this.#finished?.tail)
  }

  #finish(print: Fingerprint): void {
    this.#finished = print
    this.#candidate = undefined
    this.#isEarly = false
    this.#needsLook = false
  }
}
