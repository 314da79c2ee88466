// A tab shows its screen a while after it gets the focus, and never if the focus leaves it first.
import { poll } from '../../../core/waiting.ts';
import type { Bearings, Sample, Target } from '../page/api.ts';
import { CLOCK } from '../page/text-match.ts';
import type { App } from './app.ts';
import { awaitLoading } from './loading.ts';

/** A tab shows its screen within this time of getting the focus. */
export const TAB_MS = 2000;
/** A list whose first moves change nothing else is no row of tabs. One move may lead to the tab that is open. */
const TRIES = 2;
/** Fewer new texts may be a spinner, or the edge of a screen that is sliding. */
const FEWEST_NEW = 3;

/** What the rows of one screen have in common: their place in the page, but for its numbers, and their items' class. */
export const kindOf = (group: string): string => group.replace(/\|.*\|/, '|').replace(/\d+/g, '');

export class Tabs {
  /** How many more moves along a kind of list are waited for. */
  private readonly tries = new Map<string, number>();

  constructor(private readonly app: App) {}

  /** Makes a move that explores. `hasSwitched` if that was to a tab, whose screen now shows. */
  async around(
    move: () => Promise<Sample>,
    { group, size, menu }: Bearings,
    target: Target,
    giveUpAt: number,
  ): Promise<{ sample: Sample; hasSwitched: boolean }> {
    const { app } = this;
    const kind = `${kindOf(group)} ${size}`;
    const tries = this.tries.get(kind) ?? TRIES;
    const before = menu !== undefined && tries > 0 ? new Set(await this.texts(menu)) : undefined;
    const sample = await move();
    if (!before || sample.isTarget) return { sample, hasSwitched: false };
    const look = async (): Promise<{ isOver: boolean; fresh: number }> => {
      const [at, texts] = [await app.page.app.bearings(app.markup, target), await this.texts(menu)];
      if (at?.group !== group) return { isOver: true, fresh: 0 };
      const fresh = texts.filter((text) => !before.has(text)).length;
      const isSighted = at.sightings.some(({ isWhole }) => isWhole);
      return { isOver: isSighted || fresh >= Math.max(FEWEST_NEW, texts.length / 3), fresh };
    };
    const timeoutMs = Math.min(TAB_MS - app.session.pace.sinceMoveMs, giveUpAt - performance.now());
    const { fresh } = await poll(look, ({ isOver }) => isOver, { timeoutMs, pauseMs: 50, signal: app.signal });
    const hasSwitched = (await awaitLoading(app, giveUpAt, target)) || fresh > 0;
    this.tries.set(kind, hasSwitched ? TRIES : tries - 1);
    return { sample: await app.sample(target), hasSwitched };
  }

  /** Without the menu's own, which show as it unfolds. */
  private async texts(menu = ''): Promise<string[]> {
    const { blocks } = await this.app.page.app.observe(this.app.markup);
    return blocks.filter(({ text }) => !menu.includes(text)).map(({ text }) => text.replace(CLOCK, ''));
  }
}
