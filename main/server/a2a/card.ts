import { matchesPattern } from '../../executor/policy.ts'
import type { Engine } from '../../lab/engine.ts'
import type { A2aConfig } from '../../lab/file/a2a-schema.ts'
import { offeredBy } from './offer.ts'
import { A2A_PROTOCOL_VERSION, AgentCard } from './sdk.ts'

const REQUESTS = {
  id: 'request',
  name: 'Requests',
  description: "Takes requests in plain words. Each action waits for the lab's operator.",
  tags: ['laboratory'],
}

/** Anyone can read this card, so it has only the words that the lab file gives for it. */
export function publicCard({ name, description }: A2aConfig, url: string): AgentCard {
  return AgentCard.fromJSON({
    name,
    description,
    version: '1',
    supportedInterfaces: [
      { url, protocolBinding: 'JSONRPC', protocolVersion: A2A_PROTOCOL_VERSION },
    ],
    capabilities: { streaming: true, pushNotifications: false, extendedAgentCard: true },
    securitySchemes: { token: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
    securityRequirements: [{ schemes: { token: { list: [] } } }],
    defaultInputModes: ['text/plain', 'application/json', 'image/png', 'image/jpeg', 'image/tiff'],
    defaultOutputModes: ['text/plain', 'image/png', 'image/jpeg'],
    skills: [REQUESTS],
  })
}

/** For those with a token, each instrument that they can use is a skill. */
export function extendedCard(config: A2aConfig, url: string, engine: Engine): AgentCard {
  const lab = engine.description
  const patterns = offeredBy(engine, config)
  const tools = lab.tools.filter(({ name }) => patterns.some((each) => matchesPattern(each, name)))
  const skills = lab.instruments
    .filter(({ name }) => tools.some((tool) => tool.name.startsWith(`${name}.`)))
    .map(({ name, description, simulated }) => {
      return { id: name, name, description, tags: [simulated ? 'simulated' : 'instrument'] }
    })

  const card = publicCard(config, url)
  return { ...card, skills: [...card.skills, ...AgentCard.fromJSON({ skills }).skills] }
}
