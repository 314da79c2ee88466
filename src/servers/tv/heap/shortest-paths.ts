// For each node, its shortest strong path from a root.
import type { Graph } from './graph.ts';

export const ROOT = 0;
export const UNREACHED = -1;

export interface Tree {
  parent: Int32Array;
  /** The edge from the parent. */
  via: Uint32Array;
  /** The nodes that were reached, each after its parent. */
  order: Uint32Array;
}

/** A WeakMap's table has an edge to each value, but it is the key that keeps the value alive. */
function isStrong(graph: Graph, from: number, edge: number): boolean {
  const kind = graph.kindOf(edge);
  if (kind !== 'internal') return kind !== 'weak';
  const type = graph.typeOf(from);
  return !((type === 'array' || type === 'hidden') && graph.labelOf(edge)?.includes(' pair in WeakMap'));
}

/** A breadth-first search. What the page's globals reach is explained through them, as the app can mend only that. */
export function shortestPaths(graph: Graph): Tree {
  const { size, firstEdge, edgeTarget } = graph;
  const parent = new Int32Array(size).fill(UNREACHED);
  const via = new Uint32Array(size);
  const order = new Uint32Array(size);
  let [visited, reached] = [0, 0];

  const follow = (from: number, edge: number): void => {
    const to = edgeTarget[edge] as number;
    if (parent[to] !== UNREACHED || !isStrong(graph, from, edge)) return;
    parent[to] = from;
    via[to] = edge;
    order[reached++] = to;
  };
  const spread = (): void => {
    while (visited < reached) {
      const node = order[visited++] as number;
      for (let edge = firstEdge[node] as number; edge < (firstEdge[node + 1] as number); edge++) follow(node, edge);
    }
  };

  if (size > 0) parent[ROOT] = ROOT;
  // The engine's lists of roots are synthetic nodes. Newer engines reach a page's global only through them.
  const lists = new Set([ROOT]);
  const fromRoots: [from: number, edge: number][] = [];
  for (const from of lists) {
    for (const edge of graph.edgesOf(from)) {
      const to = edgeTarget[edge] as number;
      if (graph.typeOf(to) !== 'synthetic') fromRoots.push([from, edge]);
      else if (parent[to] === UNREACHED) {
        follow(from, edge);
        if (parent[to] === from) lists.add(to);
      }
    }
  }
  visited = reached;
  const isContext = (edge: number): boolean => {
    const to = edgeTarget[edge] as number;
    return graph.typeOf(to) !== 'string' && graph.nameOf(to).startsWith('system / NativeContext');
  };
  const rounds = [(from: number) => from === ROOT, (_from: number, edge: number) => isContext(edge), () => true];
  for (const isInRound of rounds) {
    for (const [from, edge] of fromRoots) if (isInRound(from, edge)) follow(from, edge);
    spread();
  }
  return { parent, via, order: order.subarray(0, reached) };
}
