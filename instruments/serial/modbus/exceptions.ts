import { ContactLost } from '../../../common/errors.ts'

const EXCEPTIONS: Readonly<Record<number, string>> = {
  1: 'it does not offer that function, or not in its present state',
  2: 'it has nothing at that address. Addresses count from 0, so 40001 in a manual is holding 0',
  3: 'it does not accept that value',
  4: 'it failed while carrying out the request',
  5: 'it has accepted the request, but has not finished',
  6: 'it is busy with an earlier request',
  7: 'it cannot carry out that programming request',
  8: 'it found an error in its own memory',
  10: 'the gateway has no route to that unit',
  11: 'the gateway got no answer from that unit',
}

/** After these, a write may yet take effect. */
const UNDECIDED = [5, 11]

/** The code of the exception with which a device answered, as modbus-serial reports it. */
export function exceptionCode(error: unknown): number | undefined {
  return error instanceof Error && 'modbusCode' in error ? Number(error.modbusCode) : undefined
}

export function explainException(subject: string, code: number): Error {
  const meaning = EXCEPTIONS[code] ?? "that is no standard code, so see the device's manual"
  const message = `${subject} answered with exception ${code}: ${meaning}.`
  return UNDECIDED.includes(code) ? new ContactLost(message) : new Error(message)
}
