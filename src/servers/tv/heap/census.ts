// Counts a snapshot's nodes by class as they stream past. It keeps nothing for each node.
import { classOfName, classOfType, DETACHED, isDetachedClass, isNamedByClass } from './class-names.ts';
import { FormatError, type Scanner } from './scanner.ts';
import { type Header, stringAt, type Visitor } from './snapshot-file.ts';

interface Tally {
  count: number;
  bytes: number;
  /** How many are JavaScript objects, and not the engine's own. */
  objects: number;
}

const newTally = (): Tally => ({ count: 0, bytes: 0, objects: 0 });

export class Census implements Visitor {
  private readonly classes = new Map<string, Tally>();
  private readonly byType: Tally[];
  /** By twice the name's index, plus one if detached, until the string table gives the name. */
  private readonly byName = new Map<number, Tally>();

  constructor(
    private readonly header: Header,
    private readonly scanner: Scanner,
  ) {
    this.byType = header.nodes.types.map(newTally);
  }

  nodes(values: Float64Array, length: number): void {
    const { width, column, types } = this.header.nodes;
    const isNamed = types.map(isNamedByClass);
    const objectType = types.indexOf('object');
    for (let at = 0; at < length; at += width) {
      const type = values[at + column.type] as number;
      let tally = this.byType[type] as Tally;
      if (isNamed[type]) {
        const isDetached = column.detachedness >= 0 && values[at + column.detachedness] === DETACHED;
        const key = 2 * (values[at + column.name] as number) + Number(isDetached);
        const known = this.byName.get(key);
        tally = known ?? newTally();
        if (!known) this.byName.set(key, tally);
      }
      tally.count++;
      if (type === objectType) tally.objects++;
      tally.bytes += values[at + column.self_size] as number;
    }
  }

  edges(): void {}

  string(index: number, start: number, end: number): void {
    for (let key = 2 * index; key <= 2 * index + 1; key++) {
      const tally = this.byName.get(key);
      if (!tally) continue;
      this.byName.delete(key);
      this.add(classOfName(stringAt(this.scanner, start, end), key % 2 === 1), tally);
    }
  }

  /** Call once, after the whole file. */
  finish(): Map<string, Tally> {
    if (this.byName.size > 0) throw new FormatError('is damaged: its string table lacks names that its nodes use');
    for (const [type, tally] of this.byType.entries())
      if (tally.count > 0) this.add(classOfType(this.header.nodes.types[type]), tally);
    return this.classes;
  }

  private add(className: string, { count, bytes, objects }: Tally): void {
    const sum = this.classes.get(className) ?? newTally();
    this.classes.set(className, { count: sum.count + count, bytes: sum.bytes + bytes, objects: sum.objects + objects });
  }
}

type Classes = ReadonlyMap<string, Tally>;

/** Engines mark as detached: whole trees (Chromium 56), every node (69), or only the nodes that scripts have touched. */
function totalsOf(classes: Classes): { totalNodes: number; totalSize: number; detachedCount: number } {
  const totals = { totalNodes: 0, totalSize: 0, detachedCount: 0 };
  for (const [name, { count, bytes }] of classes) {
    totals.totalNodes += count;
    totals.totalSize += bytes;
    if (isDetachedClass(name)) totals.detachedCount += count;
  }
  return totals;
}

export function summarize(classes: Classes, topN: number): object {
  const rows = [...classes].map(([name, { count, bytes }]) => ({ name, count, bytes }));
  rows.sort((one, other) => other.bytes - one.bytes || other.count - one.count);
  const detached = rows.filter(({ name }) => isDetachedClass(name)).sort((one, other) => other.count - one.count);
  return {
    ...totalsOf(classes),
    topConstructors: rows.slice(0, topN),
    moreConstructors: Math.max(0, rows.length - topN) || undefined,
    topDetached: detached.slice(0, topN),
  };
}

/** By size, the engine's own nodes crowd out a leak of a few small objects that hold much. */
function newObjects(before: Classes, after: Classes): { name: string; deltaCount: number }[] {
  return [...after]
    .map(([name, { objects }]) => ({ name, deltaCount: objects - (before.get(name)?.objects ?? 0) }))
    .filter(({ name, deltaCount }) => deltaCount > 0 && !name.startsWith('system / '))
    .sort((one, other) => other.deltaCount - one.deltaCount);
}

export function compare(before: Classes, after: Classes, topN: number): object {
  const rows = [...new Set([...before.keys(), ...after.keys()])].map((name) => {
    const [was, is] = [before.get(name), after.get(name)];
    const [countBefore, countAfter] = [was?.count ?? 0, is?.count ?? 0];
    const deltaBytes = (is?.bytes ?? 0) - (was?.bytes ?? 0);
    return { name, deltaCount: countAfter - countBefore, deltaBytes, countBefore, countAfter };
  });
  // Chrome 38 gives native nodes no size, so their count decides.
  const top = (sign: number): typeof rows =>
    rows
      .filter(({ deltaBytes, deltaCount }) => sign * (deltaBytes || deltaCount) > 0)
      .sort((one, other) => sign * (other.deltaBytes - one.deltaBytes || other.deltaCount - one.deltaCount))
      .slice(0, topN);
  const [was, is] = [totalsOf(before), totalsOf(after)];
  return {
    before: was,
    after: is,
    delta: {
      totalNodes: is.totalNodes - was.totalNodes,
      totalSize: is.totalSize - was.totalSize,
      detachedCount: is.detachedCount - was.detachedCount,
    },
    topGrowth: top(1),
    topShrink: top(-1),
    topNewObjects: newObjects(before, after).slice(0, topN),
  };
}
