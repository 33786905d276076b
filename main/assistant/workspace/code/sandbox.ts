import { existsSync, realpathSync, statSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join, relative } from 'node:path'
import { messageOf } from '../../../../common/errors.ts'
import type { WorkspaceConfig } from '../settings.ts'
import { type Program, runProgram } from './run-program.ts'

/** Programs and their libraries. The rest of /etc may hold credentials. */
const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'],
  ...['alternatives', 'fonts', 'ld.so.cache', 'localtime', 'matplotlibrc'].map(
    (name) => `/etc/${name}`,
  ),
]

const ISOLATION = ['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL']

/** bubblewrap's /dev has only null, zero, random and the like. */
const EMPTY_WORLD = ['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--unsetenv', 'TMPDIR']

const TRIAL_MS = 20_000

type Mount = { readonly at: string; readonly args: readonly string[] }

/** bubblewrap, set up so that a program sees its workspace, the system's programs, and no more. */
export class Sandbox {
  readonly #config: WorkspaceConfig
  readonly #secrets: readonly string[]
  #hasWorked = false

  constructor(config: WorkspaceConfig, secrets: readonly string[]) {
    this.#config = config
    this.#secrets = [homedir(), ...secrets]
  }

  /** Once it has worked it is always used, so that a later fault fails a call and frees no code. */
  async whyUnavailable(): Promise<string | undefined> {
    if (this.#config.sandbox === 'off') return 'the lab file turns it off'
    if (process.platform !== 'linux') return 'bubblewrap is only for Linux'
    if (this.#hasWorked) return undefined

    const command = ['bwrap', ...this.#arguments([]), '/bin/sh', '-c', ':'] as const
    const bounds = { folder: tmpdir(), timeoutMs: TRIAL_MS, signal: new AbortController().signal }
    try {
      await runProgram({ command }, bounds)
      this.#hasWorked = true
      return undefined
    } catch (error) {
      const message = messageOf(error)
      if (message.includes('exit code 127')) return 'bubblewrap is not installed'
      return `bubblewrap doesn't work here (${message.split('\n').at(-1)})`
    }
  }

  /** `needs` are folders that the program must be able to read. */
  around(program: Program, workspace: string, needs: readonly string[]): Program {
    const inWorkspace = ['--bind', workspace, '/workspace', '--chdir', '/workspace']
    const args = [...this.#arguments(needs), ...inWorkspace, '--remount-ro', '/', '--']
    return { ...program, command: ['bwrap', ...args, ...program.command] }
  }

  /** Outer folders are mounted first, so that an inner one may be shown or covered in its turn. */
  #arguments(needs: readonly string[]): string[] {
    const shown = [...new Set([...SYSTEM, ...this.#config.readable, ...needs])].filter(existsSync)
    const home = homedir() === '/' ? [] : [{ at: homedir(), args: ['--tmpfs', homedir()] }]
    const mounts = [
      ...home,
      ...shown.map((at) => ({ at, args: ['--ro-bind', at, at] })),
      ...shown.flatMap((folder) => this.#coversIn(folder)),
    ].sort((a, b) => a.at.length - b.at.length)

    return [...ISOLATION, ...EMPTY_WORLD, ...mounts.flatMap(({ args }) => args)]
  }

  /** Blanks for the secrets that lie in a folder which is shown, under whichever name. */
  #coversIn(folder: string): Mount[] {
    const real = realpathSync(folder)

    return this.#secrets
      .filter(existsSync)
      .map((secret) => realpathSync(secret))
      .filter((secret) => relative(real, secret).split('/')[0] !== '..')
      .map((secret) => {
        const at = join(folder, relative(real, secret))
        const blank = statSync(secret).isDirectory() ? ['--tmpfs'] : ['--ro-bind', '/dev/null']
        return { at, args: [...blank, at] }
      })
  }
}
