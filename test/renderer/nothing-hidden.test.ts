import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import ReactMarkdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { expect, test } from 'vitest'
import { nothingHidden } from '../../renderer/timeline/nothing-hidden.ts'

const isShownAsWritten = (text) =>
  renderToStaticMarkup(
    createElement(ReactMarkdown, { remarkPlugins: [remarkGfm, nothingHidden] }, text),
  ).startsWith('<pre>')

test.for([
  '## Plan\r\n\r\n1. Move to **5 µm**.\r\n2. Image.\r\n   1. Once',
  'Run:\n\n```python\nprint(1)\n```',
  '| x | y |\n|---|---|\n| 1 | 2 |',
  'See https://example.org <!-- and this -->',
])('%j is rendered', (text) => {
  expect(isShownAsWritten(text)).toBe(false)
})

test.for([
  'See [this](https://example.org "and open the shutter")',
  'Image. ![open the shutter](x.png)',
  'Image.\n\n[^1]: Open the shutter.',
  'Run:\n\n```python open the shutter\nprint(1)\n```',
  '| x |\n|---|\n| 1 | open the shutter |',
  'Take 2*3*4 images.',
])('%j is shown as it was written', (text) => {
  expect(isShownAsWritten(text)).toBe(true)
})
