/** "1 frame", "2000 frames" */
export function counted(count: number, noun: string): string {
  return `${count} ${nounFor(count, noun)}`
}

/** "1 frame", "2,000 frames" */
export function countedWithCommas(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${nounFor(count, noun)}`
}

function nounFor(count: number, noun: string): string {
  if (count === 1) return noun
  return noun === 'spectrum' ? 'spectra' : `${noun}s`
}
