import type { LabDescription } from '../../main/lab/description.ts'
import { openForm } from '../forms/open-form.ts'
import type { Command } from './commands.ts'

/** A command for each form: the workflows that need no conversation first, then the tools. */
export function formCommands({ workflows, tools }: LabDescription, instrument?: string): Command[] {
  const commandIn = (group: string) => (entry: { name: string; description: string }) => ({
    id: `form ${entry.name}`,
    title: entry.name,
    detail: entry.description,
    group,
    run: () => openForm(entry.name),
  })

  if (instrument) {
    return tools.filter(({ name }) => name.startsWith(`${instrument}.`)).map(commandIn('Tools'))
  }
  const ordered = workflows.toSorted(
    (a, b) => Number(a.policy.ledBy === 'model') - Number(b.policy.ledBy === 'model'),
  )
  return [...ordered.map(commandIn('Workflows')), ...tools.map(commandIn('Tools'))]
}
