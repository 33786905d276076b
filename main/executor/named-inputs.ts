/** Inputs that name something in the lab. A form offers each as a drop-down. */
import { z } from 'zod'
import { form } from '../../common/form-hints.ts'

export const ImagerName = z.string().meta(form({ names: 'imager', upFront: true }))

export const ChannelName = z.string().meta(form({ names: 'channel' }))

/** A number that can be set, as `instrument.name`. */
export const AxisName = z.string().meta(form({ names: 'axis', about: '' }))

export const FocusName = z
  .string()
  .meta(form({ names: 'focus', about: 'What focuses' }))
  .describe('What focuses, as instrument.name')
