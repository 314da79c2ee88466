// Enters an app's first-level menu and picks a section.
import { UserError } from '../../../core/errors.ts';
import { didYouMean, quote } from '../../../core/text.ts';
import type { AppProfile } from '../config/app-profile.ts';
import { keyOf } from '../keys.ts';
import type { Menu } from '../page/api.ts';
import { textMatches } from '../page/text-match.ts';
import type { App } from './app.ts';
import { select } from './select.ts';
import { explainStop, type Route, Walker } from './walk.ts';

const PICK_MS = 60_000;

interface MenuRequest {
  item?: string | undefined;
  select: boolean;
  maxOpenPresses: number;
}

/** Returns the menu once an item has the focus, or else why none has. */
async function enter(
  app: App,
  walker: Walker,
  keys: { openKey: string; exitKey?: string | undefined },
  most: number,
): Promise<Menu | string> {
  const { device } = app.session;
  let sample = await walker.firstSample();
  for (let steps = 0; ; steps++) {
    const menu = await app.page.app.menu(app.markup);
    if (menu.index >= 0) return menu;
    if (steps >= most)
      return `The menu was not reached in ${most} presses. Raise maxOpenPresses, or check "menu" in the app profile.`;
    let reaction = menu.isInRoot && keys.exitKey ? undefined : await walker.step(keys.openKey, sample, {});
    // Pressed once only: a second BACK could close the app.
    if (!reaction?.moved && (keys.exitKey || menu.isInRoot)) {
      reaction = await walker.remote.press(keyOf(device, keys.exitKey ?? 'BACK'), reaction?.sample ?? sample, {
        awaitsFocus: true,
      });
    }
    if (!reaction?.moved) {
      return `The focus no longer moves on ${[keys.openKey, keys.exitKey].filter(Boolean).join(' or ')}, and is not in the menu. Check "menu" in the app profile.`;
    }
    ({ sample } = reaction);
  }
}

export function menuOf({ menu }: AppProfile): NonNullable<AppProfile['menu']> {
  if (menu) return menu;
  throw new UserError('The app profile has no "menu". Add {"openKey", "root", "item"} to it, or use goto.');
}

export async function pickFromMenu(app: App, request: MenuRequest): Promise<object> {
  const keys = menuOf(app.profile);
  const walker = new Walker(app);
  const answer = async (ok: boolean, rest: object): Promise<object> => ({
    ok,
    presses: walker.remote.presses,
    focus: (await app.sample()).focus,
    inputMode: app.session.inputMode,
    ...rest,
  });
  const menu = await enter(app, walker, keys, request.maxOpenPresses);
  if (typeof menu === 'string') return answer(false, { warning: menu });
  const { items } = menu;
  const { item } = request;
  if (item === undefined) return answer(true, { items });

  const [menuIndex] = [true, false]
    .map((exact) => items.findIndex((title) => textMatches(title, item, exact)))
    .filter((index) => index >= 0);
  if (menuIndex === undefined)
    return answer(false, { items, warning: `The menu has no ${quote(item)}.${didYouMean(item, items)}` });
  const [back, on] = menu.isHorizontal ? (['LEFT', 'RIGHT'] as const) : (['UP', 'DOWN'] as const);
  const route: Route = {
    direction: menuIndex < menu.index ? back : on,
    target: { menuIndex },
    maxSteps: 2 * items.length,
    deadlineMs: PICK_MS,
  };
  const arrival = await walker.inSight(await walker.walk(route), route.target);
  const reached = await answer(!arrival.reason, { item: items[menuIndex], items, ...explainStop(arrival, route) });
  return arrival.reason || !request.select
    ? reached
    : { ...reached, ...(await select(app, walker.remote, route.target)) };
}
