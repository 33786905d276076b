import { Component, type ReactNode } from 'react'
import { messageOf } from '../../common/errors.ts'
import { Problem } from './problem.tsx'

/** Keeps a fault in one pane from taking the rest of the console, and Stop, off the screen. */
export class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {}

  static getDerivedStateFromError(error: unknown) {
    return { fault: messageOf(error) }
  }

  override render() {
    const { fault } = this.state
    if (fault === undefined) return this.props.children

    return <Problem text={`This pane failed: ${fault}. Reload the page; runs are not affected.`} />
  }
}
