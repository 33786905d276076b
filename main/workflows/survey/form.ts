/** The survey's form, laid out as Micro-Manager's Multi-D Acquisition dialog is. */
import type { FormHint } from '../../../common/form-hints.ts'

const ON_THE_SIMULATOR = {
  label: 'Two dyes on the simulator',
  about: 'A two-colour z-stack of three sites, three times over, on the simulated microscope',
  input: {
    imager: 'scope',
    sites: [
      { name: 'a', x: 0, y: 0, set: { 'scope.z': 3 } },
      { name: 'b', x: 40, y: -25, set: { 'scope.z': 3.5 } },
      { name: 'c', x: -70, y: 55, set: { 'scope.z': 2 } },
    ],
    channels: [
      { name: 'DAPI', set: { 'scope.Channel': 'DAPI', 'scope.exposure': 20 } },
      { name: 'FITC', set: { 'scope.Channel': 'FITC', 'scope.exposure': 40 }, offset: 0.5 },
    ],
    stack: { parameter: 'scope.z', range: [-3, 3], points: 5 },
    during: { 'scope.shutter': 'open' },
    times: 3,
    every: 0.5,
  },
}

export const SURVEY_FORM: FormHint = {
  examples: [ON_THE_SIMULATOR],
  either: ['sites', 'area', 'plate', 'sequence'],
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
