type Named = { readonly name: string; readonly simulated: boolean }

/** "Simulated" only if all is: in a mixed lab, that word would make real hardware look harmless. */
export function simulationLabel(instruments: readonly Named[]): string | undefined {
  const names = instruments.filter(({ simulated }) => simulated).map(({ name }) => name)
  if (names.length === 0) return undefined
  if (names.length === instruments.length) return 'Simulated'
  return `Real, except ${names.join(', ')}`
}
