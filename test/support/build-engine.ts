/** Vitest's global set-up. Commands are tested as built, since that is what users run. */
export { ensureEngineBuilt as setup } from '../../scripts/checkout.js'
