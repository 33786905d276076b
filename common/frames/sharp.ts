import { registerHooks } from 'node:module'
import type sharp from 'sharp'

const NATIVE_LINUX_BUILD = /^@img\/sharp-linux(musl)?-\w+\/sharp\.node$/

let loading: Promise<typeof sharp> | undefined

/**
 * Loads sharp on first use. Its native Linux build brings a GLib that collides with Electron's,
 * so FIDUCIAL_SHARP=wasm selects the WebAssembly build. Each thread chooses for itself.
 */
export function loadSharp(): Promise<typeof sharp> {
  loading ??= importSharp()
  return loading
}

async function importSharp(): Promise<typeof sharp> {
  const hooks = process.env.FIDUCIAL_SHARP === 'wasm' ? redirectToWasm() : undefined
  try {
    const { default: library } = await import('sharp')
    // No image is processed twice, so its cache would only hold memory.
    library.cache(false)
    return library
  } finally {
    hooks?.deregister()
  }
}

function redirectToWasm() {
  return registerHooks({
    resolve: (specifier, context, next) =>
      next(specifier.replace(NATIVE_LINUX_BUILD, '@img/sharp-wasm32/sharp.node'), context),
  })
}
