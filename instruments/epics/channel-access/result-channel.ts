import { Channel, getSample } from './channel.ts'
import type { Handle } from './circuit.ts'
import { type Connection, isValueField, openField } from './pv.ts'
import { getText } from './text-channel.ts'

/** What an mca record says of its spectrum. Channel n is at offset + slope n + quadratic n². */
export interface McaFields {
  readonly offset: number
  readonly slope: number
  readonly quadratic: number
  readonly unit: string
  /** How many channels were read. With none, the record still serves one. */
  readonly length: number
}

const MCA_FIELDS = ['CALO', 'CALQ', 'EGU', 'NORD']

/** The PV that holds a detector's result, which may be an array, and that an mca record's. */
export class ResultChannel extends Channel {
  isArray = false
  /** Empty for any other record, which is known by its lack of CALS. */
  #fields = new Map<string, Handle | undefined>()

  get isMca(): boolean {
    return this.#fields.size > 0
  }

  /** As they are now, since a calibration may change between two counts. */
  async getMcaFields(): Promise<McaFields> {
    const { circuit } = this.connected()
    const numberIn = async (field: string, usual: number) => {
      const handle = this.#fields.get(field)
      return handle ? (await getSample({ circuit, handle })).value : usual
    }
    const egu = this.#fields.get('EGU')

    const [offset, slope, quadratic, length, unit] = await Promise.all([
      numberIn('CALO', 0),
      numberIn('CALS', 1),
      numberIn('CALQ', 0),
      numberIn('NORD', Infinity),
      egu && getText({ circuit, handle: egu }),
    ])
    return { offset, slope, quadratic, length, unit: unit?.value.trim() ?? '' }
  }

  protected override async begin(connection: Connection): Promise<void> {
    const isArray = connection.handle.capacity > 1
    const slope = isArray && isValueField(this.name) && (await openField(connection, 'CALS'))
    const fields = new Map<string, Handle | undefined>(slope ? [['CALS', slope]] : [])
    for (const field of slope ? MCA_FIELDS : [])
      fields.set(field, await openField(connection, field))

    this.isArray = isArray
    this.#fields = fields
    await super.begin(connection)
  }
}
