import { createHmac } from 'node:crypto';
import { messageOf } from '../../../core/errors.ts';
import { log } from '../../../core/log.ts';
import { showUrl } from '../../../core/network.ts';
import { sleep } from '../../../core/waiting.ts';
import type { TaskRecord } from '../../../store/tasks/record.ts';
import type { TasksOptions } from '../options.ts';
import { summaryOf } from './summary.ts';

const TIMEOUT_MS = 5000;
const PAUSES_MS = [0, 1000, 4000];

/** Never rejects, and is not waited for: a task's state is stored before this starts. */
export async function announce(webhook: TasksOptions['webhook'], record: TaskRecord): Promise<void> {
  if (!webhook) return;
  const body = JSON.stringify({ version: 1, event: 'task.finished', ...summaryOf(record) });
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  if (webhook.secret)
    headers['x-qualien-signature'] = `sha256=${createHmac('sha256', webhook.secret).update(body).digest('hex')}`;
  const { discard, sendOnce } = await import('../../../http/request.ts');
  let problem = '';
  for (const pause of PAUSES_MS) {
    await sleep(pause);
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      // No redirect is followed, so the signed body goes only to the configured address.
      const response = await sendOnce(
        new URL(webhook.url),
        { method: 'POST', headers, body, signal },
        { spareLoopback: true },
      );
      discard(response);
      if (response.statusCode < 300) return;
      problem = `HTTP ${response.statusCode}`;
      if (response.statusCode < 500) break;
    } catch (error) {
      // The address of a webhook is often its secret.
      problem = messageOf(error).replaceAll(showUrl(webhook.url), 'its address');
    }
  }
  log.warn(`The webhook was not told of ${record.taskId}: ${problem}. Check servers.tasks.webhook.`);
}
