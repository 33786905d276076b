import './markdown.css'
import { memo, useEffect } from 'react'
import ReactMarkdown, { type Components, type Options } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { create } from 'zustand'
import { withDoubleDollars } from './formulas.ts'
import { nothingHidden } from './nothing-hidden.ts'

const components: Components = {
  // Loading an image would send its address, which a model chose, to someone else's server.
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
  a: ({ href = '', children }) => {
    if (!/^https?:/i.test(href)) return children
    return (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    )
  },
}

// "~5 um to ~8 um" means roughly, and is not struck through.
const plugins = [[remarkGfm, { singleTilde: false }]] satisfies Options['remarkPlugins']

const useMath = create<{ math?: typeof import('./math-plugins.ts') }>(() => ({}))

/** Until it has loaded, and if it can't, a formula is shown as it was written. */
function loadMath(): void {
  import('./math-plugins.ts').then((math) => useMath.setState({ math }), console.warn)
}

/** A model's text. Any HTML in it is shown as text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const marked = withDoubleDollars(text)
  const hasFormula = marked.includes('$$')
  const math = useMath((loaded) => (hasFormula ? loaded.math : undefined))

  useEffect(() => {
    if (hasFormula && !math) loadMath()
  }, [hasFormula, math])

  return (
    <div className="markdown">
      <ReactMarkdown
        remarkPlugins={[...plugins, ...(math?.remark ?? [])]}
        rehypePlugins={math?.rehype}
        components={components}
      >
        {math ? marked : text}
      </ReactMarkdown>
    </div>
  )
})

/** The same for a text to approve, of which every word is shown. A formula stays as it is written. */
export function WholeMarkdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[...plugins, nothingHidden]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  )
}
