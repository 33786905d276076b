import { expect } from 'vitest'

export const eventually = (look) => expect.poll(look, { timeout: 15_000, interval: 5 })
