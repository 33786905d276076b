import { useState } from 'react'
import type { JsonObject } from '../../common/json.ts'
import { useLab } from '../engine/state.ts'

/** What was typed in a workflow's form and never started. It outlasts Esc and a reload of the page. */
export function useKeptInput(workflow: string) {
  // A frame's number means another frame in another database.
  const key = `form ${workflow} ${useLab().database}`
  const [kept, setKept] = useState<JsonObject | null>(() => {
    return JSON.parse(sessionStorage.getItem(key) ?? 'null')
  })

  function keep(input: JsonObject): void {
    try {
      sessionStorage.setItem(key, JSON.stringify(input))
    } catch {
      sessionStorage.removeItem(key) // It is too large, and an older one mustn't stand for it.
    }
  }

  function forget(): void {
    sessionStorage.removeItem(key)
    setKept(null)
  }
  return { kept, keep, forget }
}
