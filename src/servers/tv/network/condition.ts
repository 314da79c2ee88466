// The `request` condition on a TV.
import { awaitRequests, type Condition } from '../../../browser/network/condition.ts';
import type { Patience } from '../driving/conditions.ts';
import type { Source } from '../page/api.ts';
import type { DeviceCall } from '../tools/define.ts';
import { playerLoss } from './players.ts';

export async function awaitRequest(
  { session, app: connect }: DeviceCall,
  args: Patience & { request?: Condition | undefined },
): Promise<object> {
  const log = session.collectors.network;
  const calledAt = log.now;
  const app = await connect();
  const { connection } = app.page;
  const window = log.window(calledAt);
  const condition = args.request ?? {};
  const video = app.page.module('video');
  const hasMost = condition.absent === true || condition.count?.max !== undefined;
  const sources: Source[] = [];
  const askPlayers = async (): Promise<void> => {
    sources.push(...(await video.sources()).filter(({ agoMs }) => Date.now() - agoMs >= window.at));
  };
  // A page load in the meantime would lose them.
  if (hasMost) await askPlayers();
  let seenUpTo = window.from;
  const answer = await awaitRequests(condition, args, {
    next() {
      const requests = log.after(seenUpTo);
      seenUpTo = log.now;
      return requests;
    },
    isOpen: () => connection.closedBecause === undefined,
    pause: (ms) => app.pause(ms),
    catchUp: askPlayers,
    loss: () => log.lossIn(window) ?? playerLoss(sources, condition, log),
    async secrets() {
      // Without them, what the headers have shown is still hidden.
      await log.learnCookies(connection).catch(() => {});
      return log.secrets();
    },
  });
  return { ...answer, since: window.since, dropped: log.dropped, inputMode: session.inputMode };
}
