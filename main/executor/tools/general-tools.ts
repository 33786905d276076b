import type { Tool } from '../tool.ts'
import { cropImageTool } from './crop-image.ts'
import { fitProfileTool } from './fit-profile.ts'
import { imageSharpnessTool } from './image-sharpness.ts'
import { inspectImageTool } from './inspect-image.ts'
import { measureImageTool } from './measure-image.ts'
import { registerImageTool } from './register-image.ts'
import { renderImageTool } from './render-image.ts'

/** The tools that every lab has, whatever its instruments. */
export const generalTools: readonly Tool[] = [
  inspectImageTool,
  imageSharpnessTool,
  renderImageTool,
  cropImageTool,
  measureImageTool,
  registerImageTool,
  fitProfileTool,
]
