import { resolve } from 'node:path'

/**
 * Where the engine and the resources are. In an installed app this shell runs from an archive, and
 * they lie unpacked beside it: Electron shows an archive to only some of Node's file functions.
 */
export const PACKAGE_FOLDER = resolve(import.meta.dirname, '..', '..').replace(
  /\.asar$/,
  '.asar.unpacked',
)
