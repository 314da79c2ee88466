const NODE_TYPES = [
  'hidden',
  'array',
  'string',
  'object',
  'code',
  'closure',
  'regexp',
  'number',
  'native',
  'synthetic',
];
const EDGE_TYPES = ['context', 'element', 'property', 'internal', 'hidden', 'shortcut', 'weak'];

/** A snapshot of `nodes`: `{type, name, size, detached, edges: [[type, nameOrIndex, toNode]]}`. The first is the root. */
export function snapshotOf(nodes, sixthField = 'detachedness') {
  const strings = new Map();
  const indexOf = (text) => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  const edges = nodes.flatMap((node) => node.edges ?? []);
  return {
    snapshot: {
      meta: {
        node_fields: ['type', 'name', 'id', 'self_size', 'edge_count', sixthField],
        node_types: [NODE_TYPES, 'string', 'number', 'number', 'number', 'number'],
        edge_fields: ['type', 'name_or_index', 'to_node'],
        edge_types: [EDGE_TYPES, 'string_or_number', 'node'],
      },
      node_count: nodes.length,
      edge_count: edges.length,
    },
    nodes: nodes.flatMap(({ type = 'object', name = '', size = 0, detached, edges = [] }, id) => [
      ...[NODE_TYPES.indexOf(type), indexOf(name), id, size],
      ...[edges.length, detached ? 2 : 0],
    ]),
    edges: edges.flatMap(([type, name, to]) => [
      EDGE_TYPES.indexOf(type),
      typeof name === 'string' ? indexOf(name) : name,
      6 * to,
    ]),
    trace_tree: [[1, [2, []]]],
    strings: [...strings.keys()],
  };
}
