export interface Holder {
  readonly id: number
  /** Whether it keeps its instruments for a whole run, and not just for a few calls. */
  readonly holdsForLong: boolean
}

interface Claim {
  readonly holder: Holder
  readonly instruments: readonly string[]
  grant(): void
}

/** Who has which instrument. Claims are met whole and in order, so none deadlocks or starves. */
export class Holds {
  readonly #holders = new Map<string, Holder>()
  #claims: Claim[] = []

  /** A run that has one of these instruments for long, or is next in line to. */
  longUserOf(instruments: readonly string[]): Holder | undefined {
    const inLine = this.#claims.filter((claim) => {
      return claim.instruments.some((name) => instruments.includes(name))
    })
    const present = instruments.flatMap((name) => this.#holders.get(name) ?? [])
    return [...present, ...inLine.map(({ holder }) => holder)].find((each) => each.holdsForLong)
  }

  holderOf(instruments: readonly string[]): Holder | undefined {
    return instruments.flatMap((name) => this.#holders.get(name) ?? [])[0]
  }

  has(holder: Holder, instruments: readonly string[]): boolean {
    return instruments.every((name) => this.#holders.get(name) === holder)
  }

  /** Waits for these instruments as well as those it has, holding none meanwhile. */
  take(holder: Holder, wanted: readonly string[], signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    const held = this.#heldBy(holder)

    return new Promise((resolve, reject) => {
      const giveUp = () => {
        this.#claims = this.#claims.filter((each) => each !== claim)
        this.#serve()
        reject(signal.reason)
      }
      const claim: Claim = {
        holder,
        instruments: [...held, ...wanted],
        grant() {
          signal.removeEventListener('abort', giveUp)
          resolve()
        },
      }

      signal.addEventListener('abort', giveUp, { once: true })
      this.#claims.push(claim)
      this.release(holder)
    })
  }

  /** Returns what it held. */
  release(holder: Holder): string[] {
    const held = this.#heldBy(holder)
    for (const name of held) this.#holders.delete(name)
    this.#serve()
    return held
  }

  #heldBy(holder: Holder): string[] {
    return [...this.#holders.keys()].filter((name) => this.has(holder, [name]))
  }

  #serve(): void {
    const spokenFor = new Set<string>()

    this.#claims = this.#claims.filter(({ holder, instruments, grant }) => {
      const mustWait = instruments.some((name) => {
        return spokenFor.has(name) || (this.#holders.get(name) ?? holder) !== holder
      })

      for (const name of instruments) {
        if (mustWait) spokenFor.add(name)
        else this.#holders.set(name, holder)
      }
      if (!mustWait) grant()
      return mustWait
    })
  }
}
