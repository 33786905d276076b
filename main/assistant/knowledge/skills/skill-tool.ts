import { z } from 'zod'
import { InputError, messageOf } from '../../../../common/errors.ts'
import { readImage } from '../../../../common/frames/read-image.ts'
import { readText } from '../../../../common/yaml/read-text.ts'
import { defineTool, MINUTE_MS, type Tool, type ToolContext } from '../../../executor/tool.ts'
import type { Skill } from './find-skills.ts'
import { MOST_SKILL_BYTES } from './skill-file.ts'
import { fileIn, filesOf } from './skill-folder.ts'
import type { Skills } from './skills.ts'

const IMAGE = /\.(png|jpe?g|tiff?|npy)$/i
const EMBEDDED = /!\[[^\]\n]*\]\(<?(?:\.\/)?([^)>"\n]+)/g
const MOST_IMAGES = 4

const Input = z.strictObject({
  name: z.string().min(1).optional().describe('Left out, it lists the skills'),
  file: z.string().min(1).optional().describe("One of the skill's `files`, to read or see"),
})

export function skillTool(skills: Skills): Tool {
  async function choose({ name, file }: z.infer<typeof Input>) {
    if (name === undefined) {
      if (file !== undefined) throw new InputError('skill.load: name is missing.')
      return { summary: 'List the skills', run: () => list(skills) }
    }

    const skill = await skills.named(name)
    if (file === undefined) {
      const run = (context: ToolContext) => load(skill, context)
      return { summary: `Load the skill ${skill.name}`, run }
    }

    await fileIn(skill.folder, file)
    const run = (context: ToolContext) => open(skill, file, context)
    return { summary: `Read ${file} of the skill ${skill.name}`, run }
  }

  return defineTool({
    name: 'skill.load',
    description:
      'Loads a skill: instructions for one kind of task, with its references and images.',
    effect: 'read',
    instruments: [],
    input: Input,
    plan: async (input) => ({
      sent: input,
      moves: [],
      timeoutMs: MINUTE_MS,
      ...(await choose(input)),
    }),
  })
}

async function list(skills: Skills) {
  const found = await skills.find()
  const listed = found.skills.map(({ name, description }) => ({ name, description }))
  return { skills: listed, problems: found.problems }
}

/** The images that the instructions embed come with them. One that can't be read spoils nothing. */
async function load(skill: Skill, context: ToolContext) {
  const { instructions } = skill
  const files = await filesOf(skill.folder)
  const links = [...instructions.matchAll(EMBEDDED)].map(([, link = '']) => link.trim())
  const embedded = files.filter((file) => {
    return IMAGE.test(file) && (links.includes(file) || links.includes(encodeURI(file)))
  })

  const images = []
  for (const file of embedded.slice(0, MOST_IMAGES)) {
    images.push(
      await open(skill, file, context).catch((error) => ({ file, error: messageOf(error) })),
    )
  }
  return { instructions, files, ...(images.length > 0 && { images }) }
}

async function open(skill: Skill, file: string, context: ToolContext) {
  const path = await fileIn(skill.folder, file)
  if (!IMAGE.test(file)) return { file, text: await readText(path, MOST_SKILL_BYTES) }

  const { frame } = await readImage(path)
  const origin = { source: `${skill.name}/${file}`, settings: {}, parameters: {} }
  return { file, frame: await context.saveFrame(frame, { ...origin, role: 'aid' }) }
}
