import { useEffect } from 'react'
import { counted } from '../../common/text/counted.ts'
import type { FileStatus, LibraryStatus } from '../../main/assistant/knowledge/documents/library.ts'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { useFetched } from '../setup/use-fetched.ts'
import { Problem } from '../ui/problem.tsx'
import { DocumentSearch } from './document-search.tsx'
import { Warnings } from './warnings.tsx'

const POLL_MS = 1000
const MOST_LISTED = 500

const askStatus = () => api.memory.documents()

export function DocumentList() {
  const hasDocuments = useLab().tools.some(({ name }) => name === 'documents.search')
  const { value: status, problem, refresh } = useFetched(askStatus)

  useEffect(() => {
    if (!status?.waiting) return
    const timer = setTimeout(refresh, POLL_MS)
    return () => clearTimeout(timer)
  }, [status, refresh])

  if (!hasDocuments) {
    return (
      <div className="stack">
        <p>
          This lab has no documents. Name a folder of PDF, Markdown or text files in the lab file:
        </p>
        <pre>documents: [./manuals]</pre>
      </div>
    )
  }

  const troubledFirst = status?.files.toSorted((a, b) => Number(!a.problem) - Number(!b.problem))
  return (
    <DocumentSearch>
      <Problem text={problem} />
      <p className="muted small" role="status">
        {status === undefined ? 'Looking through the folders…' : status && summaryOf(status)}
      </p>
      <ul className="memory-list" aria-label="Files">
        {troubledFirst?.slice(0, MOST_LISTED).map((file) => (
          <FileItem key={file.path} file={file} />
        ))}
      </ul>
    </DocumentSearch>
  )
}

function summaryOf({ files, waiting }: LibraryStatus): string {
  if (files.length + waiting === 0) return 'The folders hold no PDF, Markdown or text file yet.'

  const skipped = files.filter(({ passages }) => passages === 0).length
  const counts = [
    `${files.length - skipped} indexed`,
    skipped > 0 && `${skipped} skipped`,
    waiting > 0 && `${waiting} still to read`,
    files.length > MOST_LISTED && `the first ${MOST_LISTED} listed`,
  ]
  return `Files: ${counts.filter(Boolean).join(', ')}.`
}

function FileItem({ file: { name, passages, problem } }: { file: FileStatus }) {
  const extent = counted(passages, 'passage')

  return (
    <li>
      <p className="row">
        <span className="grow">{name}</span>
        <span className="muted small figures">{passages > 0 ? extent : 'Skipped'}</span>
      </p>
      <Warnings texts={problem ? [problem] : []} />
    </li>
  )
}
