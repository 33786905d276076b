/** The survey's form, laid out as Micro-Manager's Multi-D Acquisition dialog is. */
import type { FormHint } from '../../../common/form-hints.ts'

export const SURVEY_FORM: FormHint = {
  either: ['sites', 'area'],
  panels: [
    { title: 'Time points', side: 'left', inputs: ['times', 'every'], hasSwitch: true },
    { title: 'Positions', side: 'left', inputs: ['sites'] },
    { title: 'Z-stack', side: 'left', inputs: ['stack'], hasSwitch: true },
    { title: 'Channels', side: 'left', inputs: ['channels'], hasSwitch: true },
    { title: 'Acquisition order', side: 'right', inputs: ['order'] },
    { title: 'Autofocus', side: 'right', inputs: ['focus', 'hold', 'focusPlane'] },
    { title: 'Light on for exposures only', side: 'right', inputs: ['during'], hasSwitch: true },
    { title: 'Images', side: 'right', inputs: ['imager', 'field'] },
  ],
}

export const ORDER_FORM: FormHint = {
  control: 'order',
  words: { round: 'Time', site: 'Position', channel: 'Channel', plane: 'Slice' },
}
