import { Graph, layout, type Point } from '@dagrejs/dagre'
import type { Flow, Task } from '../../main/assistant/flow/flow-file.ts'

/** In pixels. */
export const NODE = { width: 156, height: 42 }

export type Drawing = {
  readonly width: number
  readonly height: number
  /** By their top left corners. */
  readonly nodes: readonly (Point & { readonly task: Task })[]
  /** `path` is for SVG. A route is a way that the flow may take. */
  readonly edges: readonly {
    readonly id: string
    readonly path: string
    readonly isRoute: boolean
  }[]
}

export function layOut(flow: Flow): Drawing {
  const graph = new Graph()
  graph.setGraph({ nodesep: 12, ranksep: 20, edgesep: 14, marginx: 4, marginy: 4 })

  for (const { name } of flow.tasks) graph.setNode(nodeId(name), { ...NODE })
  for (const { name, dependsOn } of flow.tasks) {
    for (const before of dependsOn) graph.setEdge(nodeId(before), nodeId(name), { weight: 4 })
  }
  for (const [from, to] of routesOf(flow)) {
    graph.setEdge(from, to, { ...graph.edge(from, to), isRoute: true })
  }
  layout(graph)

  const { width = 0, height = 0 } = graph.graph()
  const nodes = flow.tasks.map((task) => {
    const { x, y } = graph.node(nodeId(task.name))
    return { task, x: x - NODE.width / 2, y: y - NODE.height / 2 }
  })
  const edges = graph.edges().map((edge) => {
    const { points, isRoute = false } = graph.edge(edge)
    return { id: `${edge.v} ${edge.w}`, path: pathThrough(points), isRoute }
  })
  return { width, height, nodes, edges }
}

/** The library keeps nodes in plain objects, where a task called `constructor` would go astray. */
function nodeId(task: string): string {
  return `task:${task}`
}

function routesOf({ tasks, mode }: Flow): (readonly [string, string])[] {
  const loopStart = mode === 'loop' ? tasks[0]?.name : undefined

  return tasks.flatMap((task) => {
    const targets = task.routes.flatMap(({ to, afterMax }) => [to, afterMax])
    if (task === tasks.at(-1)) targets.push(loopStart)

    const named = tasks.filter(({ name }) => targets.includes(name))
    return named.map(({ name }) => [nodeId(task.name), nodeId(name)] as const)
  })
}

function pathThrough(points: readonly Point[]): string {
  return `M ${points.map(({ x, y }) => `${x},${y}`).join(' L ')}`
}
