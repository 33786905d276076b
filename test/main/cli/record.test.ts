import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { recordAsJson, recordAsText } from '../../../main/cli/record.ts'
import { reportOf } from '../../../main/cli/run-report.ts'
import { entry } from '../../../main/cli/text/history.ts'
import { closingLines, entriesIn, openingLines } from '../../../main/cli/text/runs.ts'
import { hosted, useScratchHome } from '../server/hosted.ts'

const SCAN = {
  axes: [{ parameter: 'scope.z', from: 0, to: 0.25, points: 205 }],
  imager: 'scope',
  field: { width: 1, height: 1, step: 0.25 },
}

/** A scan of several pages with a note, and a branch of it. */
async function openWithRuns() {
  const lab = join(useScratchHome(), 'bench.yaml')
  writeFileSync(lab, 'instruments: { scope: { driver: simulated-microscope, travelMs: 0 } }')
  const { api } = await hosted({ lab })

  async function finish({ id }) {
    const answers = { grant: { kind: 'approve' }, moved: { kind: 'keep' } }
    await expect
      .poll(async () => {
        const { runs, questions } = await api.overview()
        for (const { id, body } of questions) {
          await api.answer({ question: id, answer: answers[body.kind] })
        }
        return runs.find((run) => run.id === id).status
      })
      .toBe('completed')
  }

  await finish(await api.start({ workflow: 'scan', input: SCAN }))
  await api.remark({ run: 1, text: 'Two\nlines, and a \u2028 between words' })
  await finish(await api.resume({ run: 1, from: 203 }))
  return api
}

test('a record that is printed in pieces is the whole record, for a run and its branch', async () => {
  const api = await openWithRuns()

  for (const id of [1, 2]) {
    const { seq: _, runs, ...rows } = await api.record({ run: id })
    const [run] = runs
    expect(rows.frames).toHaveLength(205)

    const json = await Array.fromAsync(recordAsJson(api, id))
    const whole = { ...reportOf(run), input: run.input, usage: [], ...rows }
    expect(json.flat().join('\n')).toBe(JSON.stringify(whole, null, 2))

    const text = await Array.fromAsync(recordAsText(api, id))
    const history = entriesIn(run, rows).sort((a, b) => a.seq - b.seq)
    expect(text.length).toBeGreaterThan(1)
    expect(text.flat()).toEqual([
      ...openingLines(run),
      ...history.flatMap(({ lines }) => lines),
      entry('frames', 'dim', '205 of data, along point'),
      ...closingLines(run),
    ])
  }
})
