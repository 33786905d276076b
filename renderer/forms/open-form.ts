import { create } from 'zustand'
import type { JsonObject } from '../../common/json.ts'

type Opened = { readonly name: string; readonly prefill?: JsonObject; readonly serial: number }

export const useOpenForm = create<{ readonly opened: Opened | null }>(() => ({ opened: null }))

let serial = 0

/** Opens the form of a workflow or tool. What `prefill` leaves out is filled from the lab. */
export function openForm(name: string, prefill?: JsonObject): void {
  useOpenForm.setState({ opened: { name, prefill, serial: ++serial } })
}

export function closeForm(): void {
  useOpenForm.setState({ opened: null })
}
