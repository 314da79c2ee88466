// For the recorder: the requests that meet the app profile's `record.watch`.

import { type Selector, selectorOf } from '../../../browser/network/filter.ts';
import type { AppProfile } from '../config/app-profile.ts';
import type { RequestEvent } from '../recording/timeline.ts';
import type { NetworkLog } from './log.ts';

const MOST_SKEW_MS = 5000;

export class Watcher {
  /** Set once the ring has dropped requests before they were looked at. */
  loss: string | undefined;
  private readonly watches: { watch: RequestEvent['watch']; select: Selector }[];
  private seenUpTo: number;
  private waiting: RequestEvent[] = [];

  constructor(
    private readonly log: NetworkLog,
    { record }: AppProfile,
  ) {
    this.seenUpTo = log.now;
    this.watches = (record?.watch ?? []).map(({ urlPattern, method }) => {
      const watch = method === undefined ? { urlPattern } : { urlPattern, method };
      return { watch, select: selectorOf(watch) };
    });
  }

  /** In order, with the page's times. Those after `pageTime` wait, since their key is yet to be drained. */
  takeUpTo(pageTime: number): RequestEvent[] {
    const { log, seenUpTo, watches } = this;
    if (watches.length > 0 && log.lossIn({ from: seenUpTo, since: 'call' }))
      this.loss =
        'Requests came faster than they could be kept, or from a worker that was not heard, so watched ones may be missing.';
    const requests = log.after(seenUpTo);
    this.seenUpTo = log.now;
    for (const { watch, select } of watches) {
      for (const { sentAt = pageTime, postData, hasPostData } of select(requests)) {
        // An app can shift its own clock.
        const at = Math.abs(sentAt - pageTime) < MOST_SKEW_MS ? sentAt : pageTime;
        this.waiting.push({ type: 'request', at, watch, hasBody: hasPostData || postData !== undefined });
      }
    }
    const due = this.waiting.filter(({ at }) => at <= pageTime);
    this.waiting = this.waiting.filter(({ at }) => at > pageTime);
    return due.sort((one, other) => one.at - other.at);
  }
}
