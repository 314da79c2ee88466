// A snapshot's nodes and edges in typed arrays. Strings stay in the file until they are asked for.
import { classOfName, classOfType, DETACHED, isNamedByClass } from './class-names.ts';
import { FormatError, type Scanner } from './scanner.ts';
import { type Header, stringAt, type Visitor } from './snapshot-file.ts';

export class Graph implements Visitor {
  readonly size: number;
  readonly selfSize: Uint32Array;
  /** A node's edges run from its entry to the next node's. */
  readonly firstEdge: Uint32Array;
  readonly edgeTarget: Uint32Array;
  private readonly nodeType: Uint8Array;
  private readonly nodeName: Uint32Array;
  private readonly isMarkedDetached: Uint8Array;
  private readonly edgeType: Uint8Array;
  private readonly edgeName: Uint32Array;
  /** The start and end of each string in the file. */
  private spans = new Uint32Array(1 << 16);
  private readonly read = { nodes: 0, edges: 0, strings: 0 };
  private readonly texts = new Map<number, string>();
  private readonly classes = new Map<number, string>();

  constructor(
    private readonly header: Header,
    private readonly scanner: Scanner,
  ) {
    const { nodes, edges } = header;
    this.size = nodes.count;
    this.nodeType = new Uint8Array(nodes.count);
    this.nodeName = new Uint32Array(nodes.count);
    this.selfSize = new Uint32Array(nodes.count);
    this.isMarkedDetached = new Uint8Array(nodes.count);
    this.firstEdge = new Uint32Array(nodes.count + 1);
    this.edgeType = new Uint8Array(edges.count);
    this.edgeName = new Uint32Array(edges.count);
    this.edgeTarget = new Uint32Array(edges.count);
  }

  nodes(values: Float64Array, length: number): void {
    const { width, column } = this.header.nodes;
    for (let at = 0; at < length; at += width) {
      const node = this.read.nodes++;
      this.nodeType[node] = values[at + column.type] as number;
      this.nodeName[node] = values[at + column.name] as number;
      this.selfSize[node] = values[at + column.self_size] as number;
      this.firstEdge[node + 1] = (this.firstEdge[node] as number) + (values[at + column.edge_count] as number);
      if (column.detachedness >= 0 && values[at + column.detachedness] === DETACHED) this.isMarkedDetached[node] = 1;
      if ((this.firstEdge[node + 1] as number) < (this.firstEdge[node] as number)) throw this.scanner.damaged();
    }
  }

  edges(values: Float64Array, length: number): void {
    const { width, column } = this.header.edges;
    for (let at = 0; at < length; at += width) {
      const edge = this.read.edges++;
      const target = (values[at + column.to_node] as number) / this.header.nodes.width;
      if (target >>> 0 !== target || target >= this.size) throw new FormatError('is damaged: an edge leads to no node');
      this.edgeType[edge] = values[at + column.type] as number;
      this.edgeName[edge] = values[at + column.name_or_index] as number;
      this.edgeTarget[edge] = target;
    }
  }

  string(index: number, start: number, end: number): void {
    if (2 * index === this.spans.length) {
      const larger = new Uint32Array(2 * this.spans.length);
      larger.set(this.spans);
      this.spans = larger;
    }
    this.spans[2 * index] = start;
    this.spans[2 * index + 1] = end;
    this.read.strings++;
  }

  /** Call once, after the whole file. */
  finish(): this {
    if (this.firstEdge[this.size] !== this.edgeTarget.length)
      throw new FormatError('is damaged: its nodes and edges do not add up');
    return this;
  }

  /** Those that `classOf` has given so far. */
  get classNames(): Iterable<string> {
    return this.classes.values();
  }

  *edgesOf(node: number): Iterable<number> {
    for (let edge = this.firstEdge[node] ?? 0; edge < (this.firstEdge[node + 1] ?? 0); edge++) yield edge;
  }

  typeOf(node: number): string | undefined {
    return this.header.nodes.types[this.nodeType[node] as number];
  }

  nameOf(node: number): string {
    return this.text(this.nodeName[node] as number);
  }

  classOf(node: number): string {
    const type = this.typeOf(node);
    const mark = this.isMarkedDetached[node] as number;
    const isNamed = isNamedByClass(type);
    const key = isNamed ? 2 * (this.nodeName[node] as number) + mark : -1 - (this.nodeType[node] as number);
    let name = this.classes.get(key);
    if (name === undefined) {
      name = isNamed ? classOfName(this.nameOf(node), mark === 1) : classOfType(type);
      this.classes.set(key, name);
    }
    return name;
  }

  kindOf(edge: number): string | undefined {
    return this.header.edges.types[this.edgeType[edge] as number];
  }

  /** Undefined for an edge that has only an index. */
  labelOf(edge: number): string | undefined {
    const kind = this.kindOf(edge);
    return kind === 'element' || kind === 'hidden' ? undefined : this.text(this.edgeName[edge] as number);
  }

  private text(index: number): string {
    if (index >= this.read.strings) throw new FormatError('is damaged: its string table lacks names that are used');
    let text = this.texts.get(index);
    if (text === undefined) {
      text = stringAt(this.scanner, this.spans[2 * index] as number, this.spans[2 * index + 1] as number);
      this.texts.set(index, text);
    }
    return text;
  }
}
