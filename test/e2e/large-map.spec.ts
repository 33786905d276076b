import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { surveyOfSlide } from '../support/slide.ts'
import { expect, test } from './fixtures.ts'

const SLIDE = pathToFileURL(join(import.meta.dirname, '../support/slide.ts'))

test('a large mosaic shows its own pixels where it is enlarged, and fetches no others', async ({
  fiducial,
}) => {
  const driver = join(dirname(fiducial.database), 'slide.mjs')
  const optics = '{ side: 1500, falloff: 0.35, error: 6, noise: 30 }'
  writeFileSync(
    driver,
    `import { slideCamera } from '${SLIDE}'\nexport default slideCamera(${optics}).driver`,
  )

  const instruments = { slide: { driver }, scope: { driver: 'simulated-microscope' } }
  const lab = { instruments, approval: { '*': 'allow' } }
  const { page, say, run } = await fiducial.open(lab)
  const pieces = []
  page.on('request', (request) => request.url().includes('/piece?') && pieces.push(request.url()))

  await say(`/run survey ${JSON.stringify(surveyOfSlide(1500, 3))}`)
  await expect(run).toContainText(/completed/i, { timeout: 120_000 })
  const figure = page.getByRole('figure', { name: 'Frame 10' })
  await expect(figure).toContainText('stitch')

  const image = figure.getByRole('application')
  await image.hover()
  await expect(figure).toContainText(/grey ≈\d+/)
  expect(pieces).toEqual([])

  for (let step = 0; step < 10; step++) await image.press('+')
  await image.hover({ position: { x: 200, y: 100 } })
  await expect(figure).toContainText(/grey \d+/)
  expect(pieces.filter((url) => url.includes('level=0')).length).toBeLessThan(30)
})
