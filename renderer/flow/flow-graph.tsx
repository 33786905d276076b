import { Circle } from 'lucide-react'
import { useEffect, useId, useMemo, useRef } from 'react'
import type { Flow, Task } from '../../main/assistant/flow/flow-file.ts'
import { showRun } from '../screen.ts'
import { Status } from '../ui/status.tsx'
import { type Drawing, layOut, NODE } from './layout.ts'
import type { TaskState } from './task-states.ts'

type Props = { flow: Flow; states: ReadonlyMap<string, TaskState> }

const NOT_BEGUN: TaskState = { status: 'pending', times: 0 }

export default function FlowGraph({ flow, states }: Props) {
  const { width, height, nodes, edges } = useMemo(() => layOut(flow), [flow])
  const taskThat = (status: string) => [...states].find(([, each]) => each.status === status)?.[0]
  const inSight = taskThat('waiting') ?? taskThat('failed') ?? taskThat('running')

  return (
    <div className="flow-graph" style={{ width, height }}>
      <Edges {...{ width, height, edges }} />
      <ul className="flow-tasks">
        {nodes.map(({ task, x, y }) => (
          <li key={task.name} style={{ left: x, top: y, ...NODE }}>
            <TaskNode
              task={task}
              state={states.get(task.name) ?? NOT_BEGUN}
              isInSight={task.name === inSight}
            />
          </li>
        ))}
      </ul>
    </div>
  )
}

function Edges({ width, height, edges }: Omit<Drawing, 'nodes'>) {
  const arrow = useId()

  return (
    <svg width={width} height={height} aria-hidden="true">
      <marker
        id={arrow}
        viewBox="0 0 6 6"
        refX="6"
        refY="3"
        markerWidth="5"
        markerHeight="5"
        orient="auto"
      >
        <path d="M 0,0 L 6,3 L 0,6 Z" />
      </marker>
      {edges.map(({ id, path, isRoute }) => (
        <path
          key={id}
          d={path}
          className={isRoute ? 'edge route' : 'edge'}
          markerEnd={`url(#${arrow})`}
        />
      ))}
    </svg>
  )
}

function TaskNode(props: { task: Task; state: TaskState; isInSight: boolean }) {
  const { task, isInSight } = props
  const { status, child, times } = props.state
  const after = task.dependsOn.length > 0 ? `, after ${task.dependsOn.join(', ')}` : ''
  const node = useRef<HTMLButtonElement>(null)

  useEffect(() => {
    if (isInSight) node.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }, [isInSight])

  return (
    <button
      type="button"
      ref={node}
      data-status={status}
      title={`${task.name}: ${doerOf(task)}${after}${child ? `. Open run #${child}` : ''}`}
      aria-disabled={child === undefined}
      onClick={() => child !== undefined && showRun(child)}
    >
      <span className="row">
        <b className="truncate">{task.name}</b>
        {times > 1 && <span className="muted small figures">×{times}</span>}
      </span>
      <span className="row">
        {status === 'pending' ? (
          <span className="status tone-quiet">
            <Circle /> to do
          </span>
        ) : (
          <Status status={status} />
        )}
        <span className="muted small truncate">{doerOf(task)}</span>
      </span>
    </button>
  )
}

function doerOf({ agent, workflow, discussion }: Task): string {
  return agent ?? workflow ?? discussion?.join(', ') ?? 'gate'
}
