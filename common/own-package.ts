/** Fiducial's own package, found from the source and from the build alike. */
import { readFileSync } from 'node:fs'
import { findPackageJSON } from 'node:module'
import { dirname, join } from 'node:path'

const MANIFEST = findPackageJSON(import.meta.url) ?? 'package.json'

/** The path of something that comes with the package, such as `resources`. */
export function packagePath(...names: string[]): string {
  return join(dirname(MANIFEST), ...names)
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(MANIFEST, 'utf8')).version
}
