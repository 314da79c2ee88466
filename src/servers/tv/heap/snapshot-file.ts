// V8's .heapsnapshot: a header that names the columns, nodes and edges as flat lists of numbers, and a string table.
import { asObject } from '../../../core/objects.ts';
import { FormatError, type Scanner } from './scanner.ts';

const SECTIONS = ['snapshot', 'nodes', 'edges', 'strings'] as const;
const HEADER_BYTES = 100_000;
const LONGEST_NAME = 1000;
const LARGEST_NODE = 2 ** 40;
const FOREIGN = 'is not a V8 heap snapshot';

type Batch = (values: Float64Array, length: number) => void;

interface Table<Column extends string> {
  count: number;
  width: number;
  /** The place of each column in a record, or -1. It differs between engines. */
  column: Record<Column, number>;
  /** What the values of the `type` column mean. */
  types: string[];
}

export interface Header {
  nodes: Table<'type' | 'name' | 'self_size' | 'edge_count' | 'detachedness'>;
  edges: Table<'type' | 'name_or_index' | 'to_node'>;
}

export interface Visitor {
  nodes: Batch;
  edges: Batch;
  string(index: number, start: number, end: number): void;
}

function tableOf<Column extends string>(header: unknown, kind: 'node' | 'edge', columns: Column[]): Table<Column> {
  const { meta, [`${kind}_count`]: count } = asObject(header);
  const { [`${kind}_fields`]: fields, [`${kind}_types`]: types } = asObject(meta);
  if (!Array.isArray(fields) || !Array.isArray(types) || !Number.isSafeInteger(count) || Number(count) < 0)
    throw new FormatError(FOREIGN);
  const names: unknown = types[fields.indexOf('type')];
  const isComplete = columns.every((name) => name === 'detachedness' || fields.includes(name));
  if (!Array.isArray(names) || !isComplete || fields.length > 64) throw new FormatError(FOREIGN);
  const column = Object.fromEntries(columns.map((name) => [name, fields.indexOf(name)])) as Record<Column, number>;
  // Chromium 56 uses a type that its header does not list.
  const allTypes = Array.from({ length: 256 }, (_none, index) =>
    typeof names[index] === 'string' ? names[index] : 'other',
  );
  return { count: Number(count), width: fields.length, column, types: allTypes };
}

function readHeader(scanner: Scanner, fileSize: number): Header {
  const header = scanner.smallValue(HEADER_BYTES);
  const nodes = tableOf(header, 'node', ['type', 'name', 'self_size', 'edge_count', 'detachedness']);
  const edges = tableOf(header, 'edge', ['type', 'name_or_index', 'to_node']);
  // Tables are allocated by these counts. Each number takes a digit and a comma.
  if (2 * (nodes.count * nodes.width + edges.count * edges.width) > fileSize)
    throw new FormatError(`is cut off: ${fileSize} bytes cannot hold its ${nodes.count} nodes`);
  return { nodes, edges };
}

/** Any other number would be summed, or wrap round in a typed array, and give a figure that the heap never had. */
function checkNodes({ width, column, types }: Header['nodes'], values: Float64Array, length: number): void {
  for (let at = 0; at < length; at += width) {
    const type = values[at + column.type] as number;
    const name = values[at + column.name] as number;
    const size = values[at + column.self_size] as number;
    if (type < 0 || type >= types.length) throw new FormatError(`is damaged: a node has the unknown type ${type}`);
    if (name >>> 0 !== name || size < 0 || size > LARGEST_NODE)
      throw new FormatError('is damaged: a node has an impossible name or size');
  }
}

/** Reads the whole file once. `begin` gets the header and returns what takes the rest. */
export function readSnapshot<Taker extends Visitor>(
  scanner: Scanner,
  fileSize: number,
  begin: (header: Header) => Taker,
): Taker {
  let header: Header;
  let visitor: Taker | undefined;
  const readTable = (name: 'nodes' | 'edges'): void => {
    const { count, width } = header[name];
    const found = scanner.records(width, (values, length) => {
      if (name === 'nodes') checkNodes(header.nodes, values, length);
      visitor?.[name](values, length);
    });
    if (found !== count)
      throw new FormatError(`is damaged: it announces ${count} ${name} and holds ${Math.floor(found)}`);
  };
  const unread = [...SECTIONS];
  const readNext = (): void => {
    const section = unread.shift();
    if (section === 'nodes' || section === 'edges') readTable(section);
    else if (section === 'strings') scanner.strings((index, start, end) => visitor?.string(index, start, end));
    else {
      header = readHeader(scanner, fileSize);
      visitor = begin(header);
    }
  };

  const opening = /^(\xef\xbb\xbf)?\s*\{(?=\s*")/.exec(scanner.bytesAt(0, 256).toString('latin1'));
  if (!opening) throw new FormatError(fileSize === 0 ? 'is empty' : FOREIGN);
  scanner.seek(opening[0].length);
  // V8 writes the sections in our order. In a file whose keys were sorted, we come back for them.
  const passed = new Map<unknown, number>();
  do {
    const key = scanner.smallValue(256);
    scanner.expect(':');
    if (passed.has(key)) throw new FormatError(`is damaged: it has "${key}" twice`);
    if (SECTIONS.some((section) => section === key)) passed.set(key, scanner.position);
    if (key !== undefined && key === unread[0]) readNext();
    else scanner.skipValue();
  } while (scanner.takes(','));
  scanner.expect('}');
  if (!scanner.isAtEnd()) throw passed.has('snapshot') ? scanner.damaged() : new FormatError(FOREIGN);
  while (unread.length > 0) {
    const position = passed.get(unread[0]);
    if (position === undefined) throw new FormatError(`${FOREIGN}: it has no "${unread[0]}"`);
    scanner.seek(position);
    readNext();
  }
  return visitor as Taker;
}

/** A string of the table, by where `Visitor.string` saw it. Only the start of a very long one. */
export function stringAt(scanner: Scanner, start: number, end: number): string {
  const text = String(scanner.bytesAt(start, Math.min(end - start, LONGEST_NAME)));
  return text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_escape, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : ('\b\f\n\r\t'['bfnrt'.indexOf(letter)] ?? letter),
  );
}
