import { spawnSync } from 'node:child_process'

/** One that can write the tests' images, if there is any. */
export const python = ['/usr/bin/python3', 'python3'].find(
  (command) => spawnSync(command, ['-c', 'import numpy, tifffile, PIL']).status === 0,
)
