// Pairs the rows of two lists one to one. Hashes suggest pairs in linear time; a bounded search settles the rest.

/** Comparisons that the searches of one comparison may make, on top of a few for each row. */
const SEARCH_BUDGET = 200_000;
const SEARCH_BUDGET_PER_ROW = 2;
/** Up to this many rows, a search may undo pairs that were made already. */
const MOST_ROWS_REARRANGED = 300;

export const UNPAIRED = -1;

/** Shared by nested lists, so that the whole comparison stays linear. */
export class SearchBudget {
  private left = SEARCH_BUDGET;

  addRows(count: number): void {
    this.left += count * SEARCH_BUDGET_PER_ROW;
  }

  spend(): boolean {
    return this.left-- > 0;
  }

  get isSpent(): boolean {
    return this.left < 0;
  }
}

export interface Hashing {
  actual(row: unknown): unknown;
  expected(row: unknown): unknown;
}

type Agree = (actualRow: unknown, expectedRow: unknown) => boolean;

function unpaired(partners: Int32Array): number[] {
  const indexes: number[] = [];
  for (let index = 0; index < partners.length; index++) if (partners[index] === UNPAIRED) indexes.push(index);
  return indexes;
}

export class Pairing {
  /** For each expected row, the index of its actual row. */
  readonly actualOf: Int32Array;
  readonly expectedOf: Int32Array;
  private pairs = 0;

  constructor(
    private readonly actual: readonly unknown[],
    private readonly expected: readonly unknown[],
    private readonly budget: SearchBudget,
  ) {
    this.actualOf = new Int32Array(expected.length).fill(UNPAIRED);
    this.expectedOf = new Int32Array(actual.length).fill(UNPAIRED);
  }

  get isComplete(): boolean {
    return this.pairs === Math.min(this.actual.length, this.expected.length);
  }

  byPosition(): void {
    while (!this.isComplete) this.join(this.pairs, this.pairs);
  }

  /** Pairs the rows whose key occurs once on each side. A row whose key is undefined has none. */
  byUniqueKey(keyOf: Hashing): void {
    const REPEATED = -2;
    const byKey = new Map<unknown, number>();
    this.actual.forEach((row, index) => {
      const key = keyOf.actual(row);
      // One look-up a row: a large map does not fit the processor's cache.
      const { size } = byKey;
      if (key !== undefined && byKey.set(key, index).size === size) byKey.set(key, REPEATED);
    });
    this.expected.forEach((row, index) => {
      const key = keyOf.expected(row);
      const partner = byKey.get(key) ?? REPEATED;
      if (partner === REPEATED) return;
      const rival = this.expectedOf[partner] ?? UNPAIRED;
      if (rival === UNPAIRED) {
        this.join(partner, index);
        return;
      }
      [this.expectedOf[partner], this.actualOf[rival]] = [UNPAIRED, UNPAIRED];
      this.pairs--;
      byKey.set(key, REPEATED);
    });
  }

  /** Pairs rows that share a hash and agree. Within a hash, both sides are walked in the order of `rank`. */
  byHash(hashOf: Hashing, agree: Agree, rank?: Hashing): void {
    if (this.isComplete) return;
    const inOrder = (side: 'actual' | 'expected', indexes: number[]): number[] => {
      if (!rank) return indexes;
      const ranked = indexes.map((index) => ({ index, place: Number(rank[side](this[side][index])) || 0 }));
      return ranked.sort((a, b) => a.place - b.place).map(({ index }) => index);
    };
    const waiting = new Map<unknown, number[]>();
    for (const index of inOrder('actual', unpaired(this.expectedOf)).reverse()) {
      const hash = hashOf.actual(this.actual[index]);
      const alike = waiting.get(hash);
      if (alike) alike.push(index);
      else waiting.set(hash, [index]);
    }
    for (const index of inOrder('expected', unpaired(this.actualOf))) {
      const row = this.expected[index];
      const alike = waiting.get(hashOf.expected(row)) ?? [];
      for (let at = alike.length - 1; at >= 0; at--) {
        const candidate = alike[at] as number;
        if (agree(this.actual[candidate], row)) {
          this.join(candidate, index);
          alike.splice(at, 1);
          break;
        }
        if (!this.budget.spend()) break;
      }
    }
  }

  /** Agreement is not transitive (a subset, a tolerance), so a row may have to give up its partner for another. */
  bySearch(agree: Agree): void {
    const mayRearrange = this.expected.length <= MOST_ROWS_REARRANGED;
    const candidates = mayRearrange ? [...this.actual.keys()] : unpaired(this.expectedOf);
    const place = (index: number, tried: Set<number>): boolean => {
      for (const candidate of candidates) {
        if (!this.budget.spend()) return false;
        const holder = this.expectedOf[candidate] ?? UNPAIRED;
        if (tried.has(candidate) || (holder !== UNPAIRED && !mayRearrange)) continue;
        if (!agree(this.actual[candidate], this.expected[index])) continue;
        tried.add(candidate);
        if (holder !== UNPAIRED && !place(holder, tried)) continue;
        [this.actualOf[index], this.expectedOf[candidate]] = [candidate, index];
        return true;
      }
      return false;
    };
    for (const index of unpaired(this.actualOf)) if (!this.isComplete && place(index, new Set())) this.pairs++;
  }

  /** Pairs what is left with the row most like it, so that the report can name a field. A likeness of 0 is none. */
  byLikeness(likeness: (actualRow: unknown, expectedRow: unknown) => number): void {
    const candidates = new Set(unpaired(this.expectedOf));
    for (const index of unpaired(this.actualOf)) {
      let [best, bestLikeness] = [UNPAIRED, 0];
      for (const candidate of candidates) {
        if (!this.budget.spend()) return;
        const found = likeness(this.actual[candidate], this.expected[index]);
        if (found > bestLikeness) [best, bestLikeness] = [candidate, found];
      }
      if (candidates.delete(best)) this.join(best, index);
    }
  }

  private join(actualIndex: number, expectedIndex: number): void {
    this.actualOf[expectedIndex] = actualIndex;
    this.expectedOf[actualIndex] = expectedIndex;
    this.pairs++;
  }
}
