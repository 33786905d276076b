/** What an instrument was found to have, from which the operator picks. */
import './findings.css'
import { type ReactNode, useState } from 'react'
import type { JsonObject } from '../../common/json.ts'
import { counted } from '../../common/text/counted.ts'
import type { Offer } from '../../instruments/contract.ts'
import type { InstrumentDescription } from '../../main/lab/description.ts'
import type { EntryEdit } from '../../main/lab/edit/edits.ts'
import type { Findings, LabFile } from '../../main/server/setup/contract.ts'
import type { Readbacks } from '../../main/tasks/live-events.ts'
import { useRequest } from '../engine/use-request.ts'
import { parametersInOrder } from '../instruments/row-layout.ts'
import { quantity } from '../ui/wording.ts'
import { FoundParameter } from './found-parameter.tsx'
import { Form } from './parts.tsx'
import { firstPicks, isKept, NO_RULE, optionsWith, type Picks, ruleEdits } from './picks.ts'

const OFFERED = {
  devices: 'Devices',
  properties: 'Device properties',
  parameters: 'Values to set and read',
  detectors: 'Values to count',
} as const

type Props = {
  findings: Findings
  readbacks: Readbacks
  options: JsonObject
  sections: LabFile['sections']
  isNew?: boolean
  onSave(options: JsonObject, rules: readonly EntryEdit[]): Promise<void>
  onConnection(): void
  children?: ReactNode
}

export function FindingsForm(props: Props) {
  const { readbacks, options, sections, isNew = false, onSave, onConnection } = props
  // A save that is taken back reopens the lab, and the picks are of what was seen before that.
  const [findings] = useState(props.findings)
  const [picks, setPicks] = useState(() => firstPicks(findings, options, sections, isNew))
  const [sought, setSought] = useState('')
  const request = useRequest()

  const isSought = ({ name }: { name: string }) =>
    name.toLowerCase().includes(sought.trim().toLowerCase())
  const isShown = (part: { name: string }) => isSought(part) && isKept(part.name, findings, picks)
  const { instrument, offers, remarks } = findings
  const [parameters, detectors] = [
    parametersInOrder(instrument).filter(isShown),
    instrument.detectors.filter(isShown),
  ]
  const save = async () =>
    onSave(optionsWith(options, findings, picks), ruleEdits(findings, picks, sections))

  const beside = (
    <>
      <button type="button" className="button" onClick={onConnection}>
        Connection…
      </button>
      {props.children}
      <span className="grow truncate muted small found-safe">
        {request.pending ? 'Saving, and connecting again…' : safeStateOf(findings, picks)}
      </span>
    </>
  )

  return (
    <Form request={request} action="Save" onSubmit={save} beside={beside}>
      <p role="status">{summaryOf(instrument)}</p>
      <input
        className="field"
        aria-label="Find by name"
        placeholder="Find by name"
        value={sought}
        onChange={(event) => setSought(event.target.value)}
        onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      />

      {[...Map.groupBy(offers.filter(isSought), ({ option }) => option)].map(([option, own]) => (
        <Offers
          key={option}
          {...{ option, picks }}
          offers={own}
          isOpen={sought !== ''}
          onChange={setPicks}
        />
      ))}

      <Group title={`Parameters (${parameters.length})`} isOpen isEmpty={parameters.length === 0}>
        <li className="found-advice muted small">
          Click a name to set its limits or its safe value.
        </li>
        {parameters.map((parameter) => (
          <FoundParameter
            key={parameter.id}
            parameter={parameter}
            reading={readbacks[parameter.id]}
            rule={picks.rules[parameter.name] ?? NO_RULE}
            onChange={(rule) =>
              setPicks({ ...picks, rules: { ...picks.rules, [parameter.name]: rule } })
            }
          />
        ))}
      </Group>

      <Group title={`Detectors (${detectors.length})`} isOpen isEmpty={detectors.length === 0}>
        {detectors.map(({ id, name, description, unit }) => (
          <li key={id} className="found-row">
            <span className="truncate">{name}</span>
            <span className="muted">{unit}</span>
            <span className="muted small truncate">{description}</span>
          </li>
        ))}
      </Group>

      <Group title={`What it said (${remarks.length})`} isEmpty={remarks.length === 0}>
        <li className="found-remarks muted small">{remarks.join('\n')}</li>
      </Group>
    </Form>
  )
}

type GroupProps = { title: string; isOpen?: boolean; isEmpty?: boolean; children: ReactNode }

function Group({ title, isOpen = false, isEmpty = false, children }: GroupProps) {
  if (isEmpty) return null

  return (
    <details className="found-group" open={isOpen}>
      <summary>{title}</summary>
      <ul className="found-list">{children}</ul>
    </details>
  )
}

type OffersProps = {
  option: Offer['option']
  offers: readonly Offer[]
  picks: Picks
  isOpen: boolean
  onChange(picks: Picks): void
}

function Offers({ option, offers, picks, isOpen, onChange }: OffersProps) {
  const taken = offers.filter((offer) => picks.chosen.has(offer)).length
  const title = option
    ? `${OFFERED[option]} (${taken} of ${offers.length} chosen)`
    : `Devices (${offers.length})`

  function choose(some: readonly Offer[], isChosen: boolean) {
    const others = [...picks.chosen].filter((offer) => !some.includes(offer))
    onChange({ ...picks, chosen: new Set(isChosen ? [...others, ...some] : others) })
  }

  return (
    <Group title={title} isOpen={isOpen}>
      {option && option !== 'properties' && (
        <li className="row">
          <button type="button" className="button quiet" onClick={() => choose(offers, true)}>
            All
          </button>
          <button type="button" className="button quiet" onClick={() => choose(offers, false)}>
            None
          </button>
        </li>
      )}
      {offers.map((offer) => (
        <li key={offer.name} className="found-row">
          {option ? (
            <label className="row" title={offer.name}>
              <input
                type="checkbox"
                checked={picks.chosen.has(offer)}
                onChange={(event) => choose([offer], event.target.checked)}
              />
              <span className="truncate">{offer.name}</span>
            </label>
          ) : (
            <span className="truncate">{offer.name}</span>
          )}
          <span className="found-about muted small truncate" title={offer.description}>
            {offer.description}
          </span>
        </li>
      ))}
    </Group>
  )
}

function summaryOf({ description, imager }: InstrumentDescription): string {
  if (!imager) return description

  const { width, height, step } = imager.defaultField
  const pixels = `${Math.round(width / step)} × ${counted(Math.round(height / step), 'pixel')}`
  const scale = imager.isSizeGuessed
    ? 'whose size is not known'
    : `of ${quantity(step, imager.unit)}`
  return `${description} Its camera gives ${pixels} ${scale}.`
}

function safeStateOf(findings: Findings, picks: Picks): string {
  const safe = Object.entries(picks.rules)
    .filter(([name, rule]) => rule.safe && isKept(name, findings, picks))
    .map(([name, rule]) => `${name} ${rule.safe}`)
  return safe.length > 0 ? `Safe state: ${safe.join(', ')}` : 'No safe state'
}
