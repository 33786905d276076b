import { type Hide, startOf } from '../../common/secrets.ts'
import type { Line } from './line.ts'
import {
  AgentCard,
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from './sdk.ts'

const CARD_WAIT_MS = 5000
const MOST_SKILLS = 12

/** An agent whose card has been read. */
export type Contact = { readonly client: Client; readonly card: AgentCard }

/** `url` is the agent's base address, or its card's own. */
export async function makeContact(url: string, line: Line): Promise<Contact> {
  const signal = AbortSignal.timeout(CARD_WAIT_MS)
  const cardResolver = new DefaultAgentCardResolver({
    fetchImpl: (address, init) => line.fetch(address, { ...init, signal }),
  })
  const found = await (url.endsWith('.json')
    ? cardResolver.resolve(url, url)
    : cardResolver.resolve(url.replace(/\/*$/, '/')))

  const options = { fetchImpl: line.fetch }
  const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)]
  const card = withinOrigin(currentCard(found), line.origin)
  const client = await new ClientFactory({ transports }).createFromAgentCard(card)

  // An agent may tell more to those who have its token.
  return { client, card: await client.getAgentCard({ signal }) }
}

/** As JSON, so that no text on the card can pass for the end of it. */
export function describeCard({ name, description, skills }: AgentCard, hide: Hide): string {
  const short = (text: string, most: number) => startOf(hide(text), most)

  return JSON.stringify({
    name: short(name, 100),
    description: short(description, 1000),
    skills: skills.slice(0, MOST_SKILLS).map((skill) => {
      return { name: short(skill.name, 100), description: short(skill.description, 300) }
    }),
  })
}

/** Leaves out the interfaces of before A2A 1.0. A card of that time gives its version at the top. */
function currentCard(found: AgentCard): AgentCard {
  const isOutdated = (part: object) =>
    'protocolVersion' in part && String(part.protocolVersion).startsWith('0.')

  const card = AgentCard.fromJSON(found)
  const supportedInterfaces = card.supportedInterfaces.filter((each) => !isOutdated(each))
  if (supportedInterfaces.length === 0 && [found, ...card.supportedInterfaces].some(isOutdated)) {
    throw new Error('It speaks only a version of A2A before 1.0. Upgrade the agent.')
  }
  return { ...card, supportedInterfaces }
}

function withinOrigin(card: AgentCard, origin: string): AgentCard {
  const origins = card.supportedInterfaces.map(({ url }) => URL.parse(url)?.origin)
  const supportedInterfaces = card.supportedInterfaces.filter((_, at) => origins[at] === origin)
  if (supportedInterfaces.length > 0) return { ...card, supportedInterfaces }

  if (!origins[0]) throw new Error("Its card gives no address, so it isn't an A2A agent's.")
  throw new Error(
    `Its card sends callers to ${origins[0]}, not ${origin}. If you trust that address, ` +
      'give it as the url in the lab file.',
  )
}
