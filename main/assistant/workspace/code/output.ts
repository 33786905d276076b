const KEPT_AT_EACH_END = 8000

/** The start and the end of what a program prints. A traceback is at the end. */
export class Output {
  length = 0
  #head = ''
  #tail = ''

  add(text: string): void {
    const room = KEPT_AT_EACH_END - this.#head.length
    this.length += text.length
    this.#head += text.slice(0, room)
    this.#tail = (this.#tail + text.slice(room)).slice(-KEPT_AT_EACH_END)
  }

  get text(): string {
    const missing = this.length - this.#head.length - this.#tail.length
    const gap = missing > 0 ? `\n[${missing} characters left out]\n` : ''
    return (this.#head + gap + this.#tail).toWellFormed()
  }
}
