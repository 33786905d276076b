/** The drivers that stand for another program's library, whose instruments describe themselves. */
import { FORM_KEYWORD, type FormHint } from '../../common/form-hints.ts'
import { asObject, type Json, type JsonObject } from '../../common/json.ts'
import { propertiesOf } from './options-schema.ts'

export type Library = {
  readonly title: string
  readonly about: string
  /** What an instrument of it is first called. */
  readonly name: string
  readonly hints: Readonly<Record<string, FormHint>>
}

const BY_CLASS: Library['hints'] = {
  class: { upFront: true },
  args: { label: 'More arguments', about: 'For its constructor, after the address' },
  kwargs: { label: 'Named arguments', about: 'Such as {"baud_rate": 9600}' },
}

export const LIBRARIES: Readonly<Record<string, Library>> = {
  'micro-manager': {
    title: 'Micro-Manager',
    about: 'A microscope, from its .cfg file',
    name: 'microscope',
    hints: {
      config: { label: 'Configuration', path: ['.cfg'], about: 'Your .cfg file. It is only read.' },
      adapters: {
        label: 'Micro-Manager',
        path: 'folder',
        upFront: true,
        about: 'Its folder, if it is not in the usual place.',
      },
    },
  },
  ophyd: {
    title: 'ophyd',
    about: "A beamline's devices, from a Python file",
    name: 'beamline',
    hints: {
      module: {
        label: 'Python file',
        path: ['.py'],
        about: 'The file that defines your devices, which is run, or a module such as ophyd.sim.',
      },
    },
  },
  pymeasure: {
    title: 'PyMeasure',
    about: 'A bench instrument, by its class',
    name: 'meter',
    hints: BY_CLASS,
  },
  qcodes: {
    title: 'QCoDeS',
    about: 'A bench instrument, by its class or station',
    name: 'bench',
    hints: { ...BY_CLASS, station: { path: ['.yaml', '.yml'] } },
  },
}

const ADDRESS = {
  type: 'string',
  description: 'Such as GPIB::24, ASRL3::INSTR or TCPIP::192.168.0.5::INSTR',
  [FORM_KEYWORD]: { upFront: true },
}

const PYTHON = {
  type: 'string',
  description:
    'Leave it empty, and Fiducial installs what is needed. Or choose an interpreter that has ' +
    'your packages. It serves the whole lab.',
  [FORM_KEYWORD]: { path: 'file', upFront: true },
}

/** The driver's own schema, with a field for its first argument and one for the lab's Python. */
export function withLibraryFields(schema: JsonObject, { hints }: Library): JsonObject {
  const entries = Object.entries(propertiesOf(schema)).flatMap(([key, given]) => {
    const property = asObject(given)
    const hint = { ...asObject(property[FORM_KEYWORD]), ...hints[key] }
    const own = [key, { ...property, [FORM_KEYWORD]: hint }]
    return key === 'args' ? [['address', ADDRESS], own] : [own]
  })
  return { ...schema, properties: { ...Object.fromEntries(entries), python: PYTHON } }
}

export type Connection = { readonly options: JsonObject; readonly python: string | null }

export function toLibraryFields({ options, python }: Connection): JsonObject {
  const { args, ...others } = options
  const [address, ...more] = listOf(args)
  const fields = typeof address === 'string' ? { ...others, address, ...asArgs(more) } : options
  return python ? { ...fields, python } : fields
}

export function fromLibraryFields(fields: JsonObject): Connection {
  const { class: kind, address, args, python, ...others } = fields
  const all = [...(address ? [String(address).trim()] : []), ...listOf(args)]
  const options = { ...(kind ? { class: kind } : {}), ...asArgs(all), ...others }
  return { options, python: String(python ?? '').trim() || null }
}

function listOf(value: Json | undefined): readonly Json[] {
  return Array.isArray(value) ? value : []
}

function asArgs(args: readonly Json[]): JsonObject {
  return args.length > 0 ? { args } : {}
}
