/** The parts of Setup, found as a person would find them. */
export function setupOf(ui) {
  const sheet = ui.page.getByRole('dialog', { name: 'Setup' })

  return {
    sheet,
    item: (name) => sheet.getByRole('listitem', { name, exact: true }),
    fill: (label, text) => sheet.getByLabel(label, { exact: true }).fill(text),
    press: (name, within = sheet) => ui.button(name, within).click(),
    turnTo: (name) => sheet.getByRole('tab', { name }).click(),

    async addLimit(parameter, low, high) {
      await sheet.getByRole('tab', { name: 'Limits' }).click()
      await ui.button('Add a limit').click()
      const typed = { Parameter: parameter, Low: low, High: high }
      for (const [label, text] of Object.entries(typed)) await sheet.getByLabel(label).fill(text)
      await ui.button('Save', sheet).click()
    },
  }
}
