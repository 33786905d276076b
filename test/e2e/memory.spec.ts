import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pdfOf } from '../support/pdf.ts'
import { expectAccessible } from './accessibility.ts'
import { calls, expect, labWith, test } from './fixtures.ts'

test('with no model, notes are saved, found, edited and deleted', async ({ fiducial }) => {
  const ui = await fiducial.open()
  const dialog = ui.page.getByRole('dialog', { name: 'Memory' })
  const notes = dialog.getByRole('list', { name: 'Notes' }).getByRole('listitem')

  await ui.say('Keep in mind that the <b>shutter</b> sticks.')
  await expect(ui.timeline).toContainText('Saved as #1 the <b>shutter</b> sticks.')

  await ui.button('Assistant').click()
  await ui.page.getByRole('menuitem', { name: 'Memory' }).click()
  await expect(dialog.getByLabel('Search the notes')).toBeFocused()
  await expect(notes).toHaveText([/shutter/])

  await ui.say('/remember The lamp needs 20 min to warm up.')
  await expect(notes).toHaveText([/lamp/, /shutter/])
  await expectAccessible(ui.page)

  await dialog.getByLabel('Search the notes').fill('warming')
  await expect(notes).toHaveText([/lamp/])
  await ui.button('Edit', dialog).click()
  await dialog.getByLabel('Text').fill('The lamp is warm after 5 min.')
  await ui.button('Save', dialog).click()
  await expect(notes).toHaveText([/after 5 min/])

  await ui.button('Delete', dialog).click()
  await ui.page.keyboard.press('Enter')
  await expect(dialog).toContainText('No note matches')
})

test('a recalled note is shown, and the manuals are searched', async ({
  fiducial,
  model,
}, info) => {
  const manuals = info.outputPath('manuals')
  mkdirSync(manuals, { recursive: true })
  writeFileSync(join(manuals, 'stage.pdf'), pdfOf([['Contents'], ['Backlash is at most 3 um.']]))
  writeFileSync(join(manuals, 'scan.pdf'), pdfOf([[]]))

  model.script([
    calls(['file_note', { keywords: [] }]),
    { content: 'Noted.' },
    calls(['file_note', { keywords: ['sharpness'], supersedes: [1] }]),
    { content: 'Noted again.' },
    { content: 'At 7 um.' },
  ])
  const ui = await fiducial.open(labWith({ models: [model.config], documents: [manuals] }))

  await ui.say('Remember this: focus is at 3 um.')
  await expect(ui.timeline).toContainText('Noted.')
  await ui.say('Remember this: focus is now at 7 um.')
  await expect(ui.timeline).toContainText('Noted again.')
  await ui.say('Where is the sharpness best?')
  await expect(ui.timeline).toContainText('Recalled #2 focus is now at 7 um.')

  await ui.button('#1', ui.timeline).last().click()
  const note = ui.page.getByRole('listitem', { name: 'Note 1' })
  await expect(note).toContainText('Superseded by #2')
  await expectAccessible(ui.page)
  await ui.button('Restore', note).click()
  await expect(note).not.toContainText('Superseded')

  await ui.say('/documents')
  const documents = ui.page.getByRole('dialog', { name: 'Documents' })
  await expect(documents).toContainText('1 indexed, 1 skipped')
  await documents.getByLabel('Search the documents').fill('How much backlash is there?')
  await ui.page.keyboard.press('Enter')
  await expect(ui.region('Passages')).toContainText('manuals/stage.pdf, page 2')
  await expectAccessible(ui.page)
})

test('a caution is no note, and a small context keeps the order to cite', async ({
  fiducial,
  model,
}, info) => {
  const manuals = info.outputPath('manuals')
  mkdirSync(manuals, { recursive: true })
  writeFileSync(join(manuals, 'stage.pdf'), pdfOf([['Backlash is at most 3 um.']]))

  const search = { name: 'documents.search', input: { query: 'backlash' } }
  model.script([calls(['other_tools', search]), { content: 'At most 3 um.' }])
  const models = [{ ...model.config, contextTokens: 32_000 }]
  const ui = await fiducial.open(labWith({ models, documents: [manuals] }))

  await ui.say('Look up the backlash, and keep in mind that the stage is old.')
  await expect(ui.timeline).toContainText('At most 3 um.')

  const listing = model.requests.at(-1).tools.at(-1).function.description
  expect(listing).toMatch(/documents.search: .*cite its file and page/)
  expect(model.lastHeard()).toContain('stage.pdf')

  await ui.button('Assistant').click()
  await ui.page.getByRole('menuitem', { name: 'Memory' }).click()
  await expect(ui.page.getByRole('dialog', { name: 'Memory' })).toContainText('no notes')
})
