import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import spawn from 'cross-spawn'
import { onCutLines } from '../../../common/cut-lines.ts'
import { OWN_FAMILY, signalFamily } from '../../../common/process-family.ts'

export interface Program {
  readonly command: string
  readonly args: readonly string[]
  readonly env: Readonly<Record<string, string>> | undefined
  readonly cwd: string
  onStderr(line: string): void
}

/** How long a server has to end once its stdin is closed, and again after each signal. */
const GRACE_MS = 2000

/** Time for the last words of one that has exited, whose own children may keep its pipes open. */
const DRAIN_MS = 500

/**
 * MCP over a child's stdio. The SDK's own leaves the child in our process group, where Ctrl-C
 * ends it before Stop can reach it, and it ends only a launcher such as `uv`, not the server.
 */
export class ChildTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: JSONRPCMessage) => void

  readonly #program: Program
  readonly #buffer = new ReadBuffer()
  readonly #pipesClosed = Promise.withResolvers<true>()
  readonly #ended = Promise.withResolvers<void>()
  #child: ChildProcess | undefined
  #closing: Promise<void> | undefined

  constructor(program: Program) {
    this.#program = program
    void this.#ended.promise.then(() => this.onclose?.())
  }

  async start(): Promise<void> {
    const { command, args, env, cwd, onStderr } = this.#program
    const options = { cwd, env: { ...getDefaultEnvironment(), ...env }, ...OWN_FAMILY }
    const child = spawn(command, args, options)
    this.#child = child

    for (const source of [child, child.stdin, child.stdout]) {
      source?.on('error', (error: Error) => this.onerror?.(error))
    }
    child.stdout?.on('data', (chunk: Buffer) => this.#receive(chunk))
    if (child.stderr) onCutLines(child.stderr, onStderr)

    child.on('exit', () => setTimeout(this.#ended.resolve, DRAIN_MS).unref())
    child.on('close', () => {
      this.#pipesClosed.resolve(true)
      this.#ended.resolve()
    })
    await once(child, 'spawn')
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const stdin = this.#child?.stdin
    if (!stdin || this.#closing) throw new Error('The connection is closed.')
    stdin.write(serializeMessage(message))
  }

  /** Resolves when the server is gone, with whatever it started that shares its pipes. */
  close(): Promise<void> {
    this.#closing ??= this.#end().finally(this.#ended.resolve)
    return this.#closing
  }

  async #end(): Promise<void> {
    const child = this.#child
    if (!child) return

    const isGoneSoon = () =>
      Promise.race([this.#pipesClosed.promise, sleep(GRACE_MS, false, { ref: false })])

    child.stdin?.end()
    for (const how of ['SIGTERM', 'SIGKILL'] as const) {
      if (await isGoneSoon()) return
      signalFamily(child, how)
    }

    await isGoneSoon()
    for (const pipe of child.stdio) pipe?.destroy()
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk)
    } catch (error) {
      this.onerror?.(error as Error)
      void this.close()
    }

    // A stray line is reported, and the messages after it still count.
    for (let hasMore = true; hasMore; ) {
      try {
        const message = this.#buffer.readMessage()
        if (message) this.onmessage?.(message)
        else hasMore = false
      } catch (error) {
        this.onerror?.(error as Error)
      }
    }
  }
}
