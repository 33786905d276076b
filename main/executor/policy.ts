export type Verdict = 'allow' | 'ask' | 'deny'

/** One line of the lab file's `approval` block. In a pattern, `*` stands for any text. */
export type ApprovalRule = { readonly pattern: string; readonly verdict: Verdict }

export function matchesPattern(pattern: string, name: string): boolean {
  const literals = pattern.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'))
  return new RegExp(`^${literals.join('.*')}$`).test(name)
}

/**
 * What the lab file says about a tool or a workflow, if anything. The first match wins, except that
 * a narrower `deny` further down beats it: such a line could otherwise never apply.
 */
export function verdictFor(rules: readonly ApprovalRule[], name: string): Verdict | undefined {
  const [first, ...later] = rules.filter((rule) => matchesPattern(rule.pattern, name))
  if (!first) return undefined

  const isDenied = later.some(
    (rule) => rule.verdict === 'deny' && matchesPattern(first.pattern, rule.pattern),
  )
  return isDenied ? 'deny' : first.verdict
}
