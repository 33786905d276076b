import { delimiter, isAbsolute } from 'node:path'

/** What programs need in order to start, on POSIX and then on Windows. No key is among them. */
const PASSED_ON = [
  ...['HOME', 'USER', 'LANG', 'LC_ALL', 'LC_CTYPE', 'TZ', 'TMPDIR'],
  ...['SystemRoot', 'SystemDrive', 'ComSpec', 'PATHEXT', 'TEMP', 'TMP'],
  ...['USERPROFILE', 'APPDATA', 'LOCALAPPDATA'],
]

/** All the variables that code is given. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
    MPLBACKEND: 'Agg',

    // A file in the workspace must not stand in for a program that the approved code names.
    PATH: process.env.PATH?.split(delimiter).filter(isAbsolute).join(delimiter),
    NoDefaultCurrentDirectoryInExePath: '1',
  }
}
