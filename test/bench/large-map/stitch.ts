/** Surveys a slide with stitching, and sends what that took and where it put each tile. */
import { createRouterClient } from '@orpc/server'
import { openEngine } from '../../../main/lab/engine.ts'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { createRouter } from '../../../main/server/router.ts'
import { slideCamera, surveyOfSlide } from '../../support/slide.ts'
import { childInput } from '../child.ts'

const { database, side, count } = childInput()
const camera = slideCamera({ side, falloff: 0.3, error: 10, noise: 40, round: (place) => place })
const lab = { instruments: { slide: { driver: 'slide' } }, approval: { '*': 'allow' } }
const drivers = { slide: async () => camera.driver }
const engine = await openEngine(await parseLab(JSON.stringify(lab), { drivers }), database)
const { store } = engine

const api = createRouterClient(createRouter(engine))
const { id } = await api.start({ workflow: 'survey', input: surveyOfSlide(side, count) })
await engine.idle()

const { status, error, result, updatedAt } = store.runs.get(id)
if (status !== 'completed') throw new Error(`The survey is ${status}. ${error}`)

const fit = store
  .sql(`SELECT result FROM effects WHERE result LIKE '%"corrections"%'`)
  .pluck()
  .get()
const { corrections } = JSON.parse(fit)
const tiles = camera.tiles.map(({ left, top, origin }, at) => ({
  truth: { x: left, y: top },
  nominal: origin,
  found: { x: origin.x + corrections[at].x, y: origin.y + corrections[at].y },
  ...store.frames.planesOf(at + 1)[0],
}))

const seconds = (updatedAt - camera.tiles.at(-1).at) / 1000
await engine.close()
process.send({ seconds, bytes: process.resourceUsage().maxRSS * 1024, tiles, result })
