/** Starts the built app as Electron would: from the manifest's `main`, and ready only after it. */
import { registerHooks } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { readJson, root } from '../../scripts/tool.js'
import { becomeReady } from './stand-in.ts'

const standIn = new URL('stand-in.ts', import.meta.url).href

registerHooks({
  resolve: (specifier, context, next) =>
    next(specifier === 'electron' ? standIn : specifier, context),
})

const app = process.env.STAND_IN_APP ?? root
await import(pathToFileURL(join(app, readJson(join(app, 'package.json')).main)).href)
becomeReady()
