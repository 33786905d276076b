import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { InputError } from '../../../../common/errors.ts'
import { suggestName } from '../../../../common/nearest-name.ts'
import { type FoundSkills, findSkills, type Skill, type SkillPlaces } from './find-skills.ts'
import { MOST_SKILL_BYTES, parseSkill, SKILL_FILE } from './skill-file.ts'

/** A model's rounds may come many times a second, and needn't each read the disk. */
const RECENT_MS = 1000

/** A lab's skills. They are read when asked for, so an edit needs no restart. */
export class Skills {
  readonly places: SkillPlaces
  #last: { readonly at: number; readonly found: Promise<FoundSkills> } | undefined

  constructor(places: SkillPlaces) {
    this.places = places
  }

  find(): Promise<FoundSkills> {
    this.#last = { at: performance.now(), found: findSkills(this.places) }
    return this.#last.found
  }

  recent(): Promise<FoundSkills> {
    const last = this.#last
    return last && performance.now() - last.at < RECENT_MS ? last.found : this.find()
  }

  async named(name: string): Promise<Skill> {
    const { skills, problems } = await this.find()
    const wanted = name.trim().toLowerCase().normalize()
    const skill = skills.find((each) => each.name === wanted)
    if (skill) return skill

    const broken = problems.find((problem) => problem.includes(join(wanted, SKILL_FILE)))
    const names = skills.map((each) => each.name)
    throw new InputError(`There is no skill "${name}". ${broken ?? suggestName(name, names)}`)
  }

  /** Adds a skill to the user's folder. It never replaces or hides another. */
  async save(text: string): Promise<Skill> {
    if (Buffer.byteLength(text) > MOST_SKILL_BYTES) {
      throw new InputError(`${SKILL_FILE}: It is over the limit of ${MOST_SKILL_BYTES / 1024} kB.`)
    }

    const { name } = parseSkill(text, SKILL_FILE)
    const folder = join(this.places.user, name)
    const taken = new InputError(`There is already a skill called ${name}. Choose another name.`)
    if ((await this.find()).skills.some((skill) => skill.name === name)) throw taken

    await mkdir(folder, { recursive: true })
    await writeFile(join(folder, SKILL_FILE), text, { flag: 'wx' }).catch((error) => {
      throw error.code === 'EEXIST' ? taken : error
    })
    return this.named(name)
  }
}
