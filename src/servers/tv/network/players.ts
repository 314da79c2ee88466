// What a TV's own player may have fetched, which is in no log.
import type { Condition } from '../../../browser/network/condition.ts';
import { selectorOf } from '../../../browser/network/filter.ts';
import type { Source } from '../page/api.ts';
import type { NetworkLog } from './log.ts';

/** Any other address may be a playlist, whose parts can be anywhere. */
const ONE_FILE = /^[^?#]*\.(mp4|m4[av]|webm|mkv|mov|mp3|aac|og[agv]|wav)([?#]|$)/i;

/** Why a request that meets `condition` may be missing from the log. */
export function playerLoss(sources: Source[], condition: Condition, log: NetworkLog): string | undefined {
  const { urlPattern, method, bodyContains } = condition;
  const isNamed = (url: string): boolean => selectorOf({ urlPattern })([{ url, method: '' }]).length > 0;
  const isHeard = (url: string): boolean => log.after(0).some((request) => request.url === url.replace(/#.*/, ''));
  const mayMeet = ({ kind, url }: Source): boolean => {
    if (kind === 'licence') return /^post$/i.test(method ?? 'post') && (url === '' || isNamed(url));
    const mayBeGet = /^(get|head)$/i.test(method ?? 'get') && bodyContains === undefined;
    return mayBeGet && (isNamed(url) || !ONE_FILE.test(url)) && !(kind === 'element' && isHeard(url));
  };
  const source = sources.find(mayMeet);
  if (!source) return undefined;
  const opened = source.url && ` (${log.secrets().text(source.url).slice(0, 200)})`;
  return `${source.kind === 'element' ? "The TV's player" : 'AVPlay'} fetches outside the page${opened}, and may have sent such a request. Check that on the server, or while the player is closed.`;
}
