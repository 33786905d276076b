/** SKILL.md, as the Agent Skills specification (agentskills.io) defines it. */
import { InputError } from '../../../../common/errors.ts'
import { oneLine } from '../../../../common/text/shorten.ts'
import { parseSource, type Source } from '../../../../common/yaml/yaml-source.ts'

export type SkillText = {
  readonly name: string
  readonly description: string
  readonly instructions: string
}

export const SKILL_FILE = 'SKILL.md'
export const MOST_SKILL_BYTES = 2 ** 18
const LONGEST_NAME = 64
const LONGEST_DESCRIPTION = 1024

const NAME = /^[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u
const FRONT_MATTER = /^(\s*---)(\n.*?)??\n---(?:\n|$)/s
const PLAIN_DESCRIPTION = /^(description:)[^\S\n]+([^\s"'|>].*(?:\n[^\S\n]+\S.*)*)/im

/** Other keys, `allowed-tools` among them, are ignored: a skill can't approve anything. */
export function parseSkill(content: string, file: string): SkillText {
  const text = plainLines(content, file).join('\n')
  const [head, opening = '', yaml = ''] = FRONT_MATTER.exec(text) ?? []
  if (head === undefined) {
    throw new InputError(
      `${file}: It must begin with name: and description: between two --- lines.`,
    )
  }

  // The opening stays as blank lines, so that an error names the file's own line.
  const frontMatter = opening.replace(/[^\n]/g, '') + withQuotedDescription(yaml)
  const source = parseSource(frontMatter, file, { noun: 'skill', key: 'name' })
  const name = field(source, 'name', LONGEST_NAME).normalize()
  const description = field(source, 'description', LONGEST_DESCRIPTION)
  const instructions = text.slice(head.length).trim()

  if (!NAME.test(name)) {
    const rule = 'A name holds only lower-case letters, digits and single hyphens'
    throw source.errorAt(['name'], `${rule}, as in ${nameLike(name)}.`)
  }
  if (!instructions) throw new InputError(`${file}: It has no instructions after the second ---.`)
  return { name, description, instructions }
}

/** The nearest valid name. */
export function nameLike(text: string): string {
  const words = text.toLowerCase().match(/[\p{Ll}\p{Lo}\p{N}]+/gu) ?? ['my', 'skill']
  return words.join('-').slice(0, LONGEST_NAME).replace(/-$/, '')
}

function plainLines(content: string, file: string): string[] {
  const lines = content.split(/\r\n?|\n/).map((line) => line.trimEnd())
  const garbled = lines.findIndex((line) => /(?!\t)\p{Cc}/u.test(line))
  if (garbled < 0) return lines

  const cause = "It holds a control character, such as a terminal's colour code. Save plain UTF-8."
  throw new InputError(`${file}, line ${garbled + 1}: ${cause}`)
}

/** People write "Use when: ..." or "grid #3" unquoted, which YAML would refuse or cut short. */
function withQuotedDescription(yaml: string): string {
  return yaml.replace(PLAIN_DESCRIPTION, (_, key: string, value: string) => {
    const [, words = '', comment = ''] = /^(.*?)(\s#(?:\s[^\n]*)?)?$/s.exec(value) ?? []
    return `${key} '${words.replaceAll("'", "''")}'${comment}`
  })
}

function field(source: Source, key: string, longest: number): string {
  const typed = Object.keys(source.written).find((each) => each.toLowerCase() === key) ?? key
  const value = source.written[typed]
  const text = typeof value === 'string' ? value : (source.textAt([typed]) ?? '')
  const line = oneLine(text)

  if (!line) throw source.errorAt([typed], `It needs a ${key}: with some text after it.`)
  if ([...line].length > longest) {
    throw source.errorAt([typed], `The ${key} is over the limit of ${longest} characters.`)
  }
  return line
}
