import type { Json } from '../../common/json.ts'
import type { Call, HistoryRow } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import type { CallRequest, NotSent } from './call-request.ts'
import { describeCall } from './describe-call.ts'
import type { Plan, Tool } from './tool.ts'

type CallFields = Omit<Call, keyof HistoryRow>

/** One attempt at a call. It gathers the fields of its row, and writes them when asked to. */
export class Attempt {
  readonly request: CallRequest
  readonly #store: Store
  #fields: CallFields
  #row: Call | undefined

  /** Takes up `earlier` if that is still waiting. Otherwise it repeats what `earlier` sent. */
  constructor(store: Store, request: CallRequest, earlier?: Call) {
    this.request = request
    this.#store = store
    this.#fields = blankFields(request)

    if (earlier?.status === 'awaiting-approval') {
      this.#row = earlier
      this.note({ sent: earlier.sent, summary: earlier.summary, moves: earlier.moves })
    } else if (earlier && (earlier.startedAt !== null || earlier.authority === 'approval')) {
      // A call that was sent is only ever tried again on the word of the operator or of a grant.
      this.note({ sent: earlier.sent, edited: earlier.edited, authority: 'approval' })
    }
  }

  /** The row, once there is one. */
  get row(): Call | undefined {
    return this.#row
  }

  /** Whether the operator has said yes to this very call. */
  get isApproved(): boolean {
    return this.#fields.authority === 'approval'
  }

  get needsResult(): boolean {
    return this.#fields.needsResult
  }

  /** An approval binds to the exact input. Any other call is resolved afresh when its turn comes. */
  get input(): Json {
    return this.isApproved ? this.#fields.sent : this.request.input
  }

  note(fields: Partial<CallFields>): void {
    this.#fields = { ...this.#fields, ...fields }
  }

  noteTool({ effect, instruments, kind }: Tool): void {
    const needsResult = kind === 'acquisition' || kind === 'series' || this.#fields.needsResult
    this.note({ effect, instruments, needsResult })
  }

  notePlan({ sent, summary, moves }: Plan): void {
    this.note({ sent, summary, moves })
  }

  /** Runs `alongside` in the same commit. If that commit fails, the attempt is as it was. */
  save(changed: Partial<CallFields>, alongside?: (row: Call) => void): Call {
    const { calls } = this.#store
    const fields = { ...this.#fields, ...changed }

    this.#row = this.#store.commit(() => {
      const row = this.#row
        ? calls.update(this.#row.id, fields)
        : calls.append(this.request, fields)
      alongside?.(row)
      return row
    })
    this.#fields = fields
    return this.#row
  }

  decline({ outcome, reason }: NotSent): Call {
    return this.save({ status: outcome, reason, endedAt: this.#store.clock.now() })
  }
}

function blankFields({ key, tool, input, askedBy, needsResult = false }: CallRequest): CallFields {
  return {
    key,
    tool,
    effect: 'act',
    askedBy,
    asked: input,
    sent: null,
    edited: false,
    summary: `Call ${describeCall(tool, input)}`,
    moves: [],
    instruments: [],
    authority: null,
    needsResult,
    status: 'awaiting-approval',
    spoiled: false,
    result: null,
    reason: null,
    frames: [],
    startedAt: null,
    endedAt: null,
  }
}
