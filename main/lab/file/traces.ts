import type { z } from 'zod'
import type { Source } from '../../../common/yaml/yaml-source.ts'
import type { Recorder } from '../../export/traces/recorder.ts'
import type { TracesConfig, TracesSection } from '../../export/traces/settings.ts'
import { resolvePath } from '../locations.ts'
import { loadOwn } from './own-modules.ts'

export async function configureTraces(
  section: z.infer<typeof TracesSection>,
  source: Source,
  folder: string,
): Promise<TracesConfig> {
  const recorders: Recorder[] = []

  for (const [index, path] of section.recorders.entries()) {
    const refuse = (problem: string) => source.errorAt(['traces', 'recorders', index], problem)
    const recorder = await loadOwn('Recorder', resolvePath(path, folder), refuse)

    if (recorders.some(({ name }) => name === recorder.name)) {
      throw refuse(`Two recorders are named "${recorder.name}". Rename one.`)
    }
    recorders.push(recorder)
  }
  return { ...section, file: section.file && resolvePath(section.file, folder), recorders }
}
