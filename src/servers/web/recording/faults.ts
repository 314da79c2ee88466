import { isSaving } from '../../../browser/network/saving.ts';
import type { PageRequest } from '../../../browser/traffic.ts';
import { allowanceFor, describeFault, type Fault } from '../../../cases/faults.ts';
import { idsIn, lastingPhrase } from '../../../cases/recording/lasting.ts';
import type { Observation } from '../../../cases/recording/observation.ts';
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import type { Session } from '../session.ts';

const COMPLAINT = /error|fail|not[ _](found|exist)|could ?n.t|cannot|unable/i;

/**
 * After a save that went well, a read of the page's own may be refused, as when it polls for what was just deleted. The
 * notice that tells of it is left out of the look, since it is no outcome and need not come again.
 */
export function withoutComplaints<Seen extends Observation>(look: Seen, sent: readonly PageRequest[]): Seen {
  const refused = sent.filter(({ response }) => (response?.status ?? 0) >= 400);
  if (refused.length === 0 || refused.some((request) => request.isNavigation || isSaving(request))) return look;
  const complaints = look.blocks.filter(({ kind, text }) => kind === 'notice' && COMPLAINT.test(text));
  return {
    ...look,
    blocks: look.blocks.filter((block) => !complaints.includes(block)),
    text: complaints.reduce((rest, { text }) => rest.replace(text, ''), look.text),
  };
}

/** Gives the error pages that the tester has asked for, which are then to be expected. */
export function noteFaults(
  { tabs, errorAnswers }: Session,
  { allow, warnings, own }: Recording,
  hasLoaded: boolean,
): PageRequest[] {
  const asked: PageRequest[] = [];
  const note = (fault: Fault, isOld: boolean, allowance = allowanceFor(fault)): void => {
    if (isOld && allowance) allow.push(allowance);
    const effect = isOld
      ? 'It did so while it was recorded, so the case allows it.'
      : 'The case will fail there until the app is mended.';
    warnings.push(`${describeFault(fault).split('\n', 1)[0]?.replace(/\.?$/, '.')} ${effect}`);
  };
  for (const pageError of tabs.errors) {
    const { pageError: line = '' } = allowanceFor({ pageError }) ?? {};
    const isKnown = allow.some((one) => one.pageError && pageError.includes(one.pageError));
    if (!isKnown)
      note({ pageError }, hasLoaded, { pageError: (idsIn(line).length > 0 && lastingPhrase(line)) || line });
  }
  tabs.errors.clear();
  for (const request of errorAnswers.splice(0)) {
    const { method, url, response, isNavigation } = request;
    const status = response?.status ?? 0;
    // A unique value starts with what was typed, so the path up to the first id is in every run's.
    const [urlPattern = ''] = new URL(url).pathname.split(/\/(?=[^/]*\d|$)/);
    const cut = own.all.map((value) =>
      urlPattern.includes(`/${value}/`) ? urlPattern.indexOf(`/${value}/`) + value.length + 1 : Infinity,
    );
    const allowance = { status, urlPattern: urlPattern.slice(0, Math.min(...cut, Infinity)) || '/' };
    // A page that says "not found", or a form that says "invalid", is an answer that the tester asked for.
    if (isNavigation && status < 500) {
      allow.push(allowance);
      asked.push(request);
    } else note({ method, url, status }, hasLoaded && !isNavigation && !isSaving(request), allowance);
  }
  return asked;
}
