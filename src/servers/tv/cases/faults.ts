// The faults that a device's own server has seen. Each has an id, by which a runner tells it only once.
import { isAwaited, LONGEST_AWAITED_MS } from '../../../browser/network/request.ts';
import type { Fault } from '../../../cases/faults.ts';
import { shorten } from '../../../core/text.ts';
import { poll } from '../../../core/waiting.ts';
import type { Session } from '../session.ts';
import { catchUp } from '../tools/catch-up.ts';
import type { DeviceCall } from '../tools/define.ts';

const POLL_MS = 50;

export type NumberedFault = Fault & { id: string };

function pageErrors({ collectors }: Session): NumberedFault[] {
  return collectors.console.exceptions.entries.map(({ at, text, url, line }) => {
    const pageError = url && !text.includes(url) ? `${text} (${url}:${line})` : text;
    return { id: `${at} ${pageError}`, pageError };
  });
}

/** A packaged app has no origin of its own, so the base URL names its server. */
async function errorStatuses(
  { collectors, livePage, device, networkFaults }: Session,
  baseUrl: string | undefined,
): Promise<NumberedFault[]> {
  const failed = collectors.network.sinceLaunch.flatMap((request) => {
    const status = request.response?.status ?? 0;
    if (networkFaults.answered.has(request.engineId)) return [];
    return status >= (request.resourceType === 'Document' ? 400 : 500) ? [{ ...request, status }] : [];
  });
  if (failed.length === 0) return [];
  // A page that is loading cannot be asked, and is told by its first request.
  const shown = await livePage?.app.about().catch(() => undefined);
  const first = collectors.network.sinceLaunch.find(({ resourceType }) => resourceType === 'Document');
  const origins = [shown?.url, first?.url, device.url, baseUrl].map((url) => URL.parse(url ?? '')?.origin);
  const secrets = collectors.network.secrets();
  return failed
    .filter(({ url }) => origins.includes(URL.parse(url)?.origin ?? ''))
    .map(({ receivedAt, requestId, method, url, status }) => ({
      id: `${receivedAt} ${requestId}`,
      method,
      url: secrets.text(url),
      status,
    }));
}

/** The case has then not tested what it says. */
function escapedRequests({ networkFaults, collectors }: Session): NumberedFault[] {
  return networkFaults.escapes.take().map(({ method, url }) => {
    const request = `${method} ${shorten(collectors.network.secrets().text(url), 200)}`;
    const problem = `${request} got past the stub or offline, and reached the server. This engine cannot hold back the worker or frame that sent it. Use a pc device, or have the server itself fail.`;
    return { id: problem, problem };
  });
}

export async function faultsOf(
  { connects, waits, baseUrl }: { connects: boolean; waits: boolean; baseUrl?: string | undefined },
  call: DeviceCall,
): Promise<{ faults: NumberedFault[] }> {
  const { session, context } = call;
  const unusedStubs = (): NumberedFault[] =>
    waits ? session.networkFaults.takeUnused().map((problem) => ({ id: problem, problem })) : [];
  if (!session.hasConnected && !connects) return { faults: unusedStubs() };
  await catchUp(call);
  const isQuiet = (): boolean => !session.collectors.network.sinceLaunch.some(isAwaited);
  if (waits && !isQuiet()) {
    await poll(isQuiet, Boolean, { timeoutMs: LONGEST_AWAITED_MS, pauseMs: POLL_MS, signal: context.signal });
    await catchUp(call);
  }
  await session.networkFaults.countPageHits();
  const statuses = await errorStatuses(session, baseUrl);
  return { faults: [...pageErrors(session), ...statuses, ...escapedRequests(session), ...unusedStubs()] };
}
