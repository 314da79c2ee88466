// Words in a failure that point to a kind of cause.
import { detached } from './messages.ts';

export type CauseKind = 'wait' | 'order' | 'network' | 'time' | 'resource';

export interface Hint {
  kind: CauseKind;
  words: string;
}

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');

/** The first that fits counts: a connection that timed out is the network's fault, and no slow page's. */
const HINTS: [CauseKind, RegExp][] = [
  [
    'resource',
    anyOf(
      '\\bE(ADDRINUSE|MFILE|NFILE|NOMEM|NOSPC|BUSY)\\b|address already in use|port .{0,20}in use',
      'out ?of ?memory|too many (open files|connections|clients)|no space left|deadlock|database is locked',
      'pool (is )?exhausted|(page|target|browser) crashed|SIGKILL',
    ),
  ],
  [
    'network',
    anyOf(
      '\\bE(CONNRESET|CONNREFUSED|CONNABORTED|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH|PIPE)\\b|net::ERR_\\w+',
      'socket hang up|(fetch failed|failed to fetch)|network ?(error|timeout|failure|is unreachable)|getaddrinfo|no such host',
      'connect(ion)? ?(refused|reset|aborted|error|timed out|timeout)|(Socket|UnknownHost|Connect|SocketTimeout)Exception',
      'bad gateway|service unavailable|gateway time-?out|too many requests|\\b(HTTP|status( code)?)\\W{1,3}(429|50[234])\\b',
    ),
  ],
  [
    'wait',
    anyOf(
      'time(d)?[ -]?out(?!Ms)|deadline exceeded|waiting for|did not .{0,40}within|within \\d+ ?m?s\\b|not (yet )?(ready|loaded|visible)',
      'stale ?element|no ?such ?element|unable to (find|locate) (an )?element|element.{0,40}not (found|attached|interactable|clickable)',
      'detached from|intercepts pointer|race condition|data race',
    ),
  ],
  [
    'order',
    anyOf('already (exists|registered|defined|initiali[sz]ed)|duplicate (key|entry)|unique constraint|left ?over'),
  ],
  [
    'time',
    anyOf(
      'time ?zone|daylight|\\bDST\\b|midnight|leap year|clock|\\bexpired\\b',
      '\\d{4}-\\d\\d-\\d\\d.{1,120}\\d{4}-\\d\\d-\\d\\d|\\b1\\d{12}\\b.{1,60}\\b1\\d{12}\\b',
    ),
  ],
];

export function hintIn(text: string): Hint | undefined {
  for (const [kind, pattern] of HINTS) {
    const words = pattern.exec(text)?.[0];
    if (words) return { kind, words: detached(words) };
  }
  return undefined;
}
