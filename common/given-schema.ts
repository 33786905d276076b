import type { z } from 'zod'
import type { JsonObject } from './json.ts'

/** For an input that was described in JSON Schema to begin with: that schema, to show as it is. */
export const givenSchemas = new WeakMap<z.ZodType, JsonObject>()
