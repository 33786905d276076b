import './plot-fold.css'
import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Run } from '../../main/store/records.ts'

/** A run that visits sites is for its images, so its plot takes no room until it is asked for. */
export function PlotFold({ run, children }: { run: Run; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false)
  if (!run.presentation.frames?.axes?.includes('site')) return children

  return (
    <>
      {isOpen && children}
      <button
        type="button"
        className="plot-fold row small muted"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <ChevronRight /> Plot
      </button>
    </>
  )
}
