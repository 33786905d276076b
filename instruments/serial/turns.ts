/** Makes a function that starts each piece of work once those before it have ended, well or not. */
export function takingTurns() {
  let last: Promise<unknown> = Promise.resolve()

  return <Result>(work: () => Promise<Result>): Promise<Result> => {
    const result = last.then(work)
    last = result.catch(() => undefined)
    return result
  }
}
