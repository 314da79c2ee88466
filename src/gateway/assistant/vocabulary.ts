// The English of a tool search: which words count, which stand for one another, and what a query wants done.
import { stemmer } from 'stemmer';

const FILLERS = new Set(
  (
    'a an the of to in on at by for from with into as and or is are was be been it its this that these those ' +
    'i we you can do does did how what which where when why there some any please want need tool have has ' +
    'would should could s if so about up out'
  ).split(' '),
);

/** Several words with the meaning of one. */
const PHRASES: [RegExp, string][] = [
  [/\b(set|look) up\b/g, '$1up'],
  [/\b(turn|switch) on\b/g, 'enable'],
  [/\b(turn|switch) off\b/g, 'disable'],
  [/\b(get rid of|throw away|clean up)\b/g, 'delete'],
  [/\b(shut|take|bring) down\b/g, 'stop'],
  [/\b(kick off|spin up)\b/g, 'start'],
  [/\b(?:stop|no longer) (\w+ing)\b/g, 'stop delete $1'],
  [/\bun(star|follow|watch|subscribe|label|tag)\b/g, '$& delete $1'],
  [/\bfind out\b/g, 'get'],
  [/\bup to date\b/g, 'sync'],
  [/\b(logged|signed) in\b/g, 'authenticated'],
  [/\b(am|do|have|did) i\b/g, 'my'],
  [/\bhow (big|large)\b/g, 'size'],
  [/\bhow many\b/g, 'count'],
];

/** The stemmer gives `generate` and `general` one stem, and `newest` none. */
const STEMS: Record<string, string> = { general: 'general', settings: 'settings', newest: 'latest' };
const stemOf = (word: string): string => (Object.hasOwn(STEMS, word) ? (STEMS[word] as string) : stemmer(word));

/** Words that tools and people use for one another. Those before a `>` also mean those after it, but not the reverse. */
const SYNONYMS = [
  // What is done.
  'get read show view fetch see look inspect detail retrieve',
  'display print tell > get list',
  'list show all enumerate',
  'create add new make post open setup',
  'register generate write submit publish insert give grant invite put > create add',
  'delete remove drop erase clear revoke',
  'destroy purge wipe discard kick withdraw off > delete remove',
  'edit update change modify set patch rename',
  'close reopen assign unassign archive fix correct adjust replace reset increase decrease move > edit update',
  'search find query lookup',
  'filter locate grep > search find',
  'run execute exec evaluate',
  'trigger dispatch invoke > run start dispatch',
  'call send request',
  'stop kill cancel halt end abort terminate',
  'start launch begin',
  'restart reboot relaunch',
  'reload refresh',
  'rerun replay retry',
  'fix repair mend heal',
  'check verify validate',
  'compare diff difference',
  'approve accept',
  'approve > review',
  'reject decline dismiss',
  'block ban',
  'subscribe subscription watch subscriber watcher',
  'import migrate',
  'export download',
  'upload attach',
  'deploy install',
  'copy duplicate clone',
  'sync synchronize synchronise upstream',
  'save store write',
  'remember recall > memory',
  'navigate open visit go',
  'click tap press hit',
  'type enter fill input',
  'select choose pick switch',
  'simulate emulate throttle mock',
  // What it is done to.
  'screenshot picture image capture',
  'picture photo logo icon > avatar image',
  'repo repository',
  'project > repository',
  'org organization organisation',
  'user account member',
  'person people someone somebody colleague who > user member collaborator',
  'my me mine current authenticated own',
  'pr pull',
  'bug issue ticket',
  'comment reply note',
  'label tag',
  'permission access role rights',
  'latest recent last',
  'history log timeline revision',
  'error exception failure',
  'status state health',
  'ci pipeline build > workflow job action status',
  'deadline due',
  'folder directory dir',
  'db database sql',
  'k8s kubernetes cluster',
  'tv television',
  'js javascript script',
  'config configuration settings preference',
  'hook webhook',
  'http rest api endpoint',
  'url link address',
  'page tab site website',
  'dialog alert popup modal',
  'size resize dimension viewport',
  'selector locator target',
  'test case',
  'slow stutter lag jank performance',
  'env environment variable',
];

const RELATED = new Map<string, string[]>();
for (const line of SYNONYMS) {
  const [from = [], to = from] = line.split(' > ').map((side) => side.split(' ').map(stemOf));
  for (const term of from) RELATED.set(term, [...(RELATED.get(term) ?? []), ...to]);
}

export const synonymsOf = (term: string): string[] => RELATED.get(term) ?? [];

function wordsIn(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase();
  return PHRASES.reduce((said, [phrase, word]) => said.replace(phrase, word), spaced).match(/[\p{L}\p{N}]+/gu) ?? [];
}

export const termsIn = (text: string): string[] =>
  wordsIn(text).flatMap((word) => (FILLERS.has(word) ? [] : stemOf(word)));

const QUESTION = /^\W*(wh(at|ich|o|ere|en|y)|how (many|much|big|large|long)|is|are|was|were|has|have|did|does)\b/i;
const stemsOf = (words: string): string[] => words.split(' ').map(stemOf);
const READING = stemsOf('get list search');
const WRITING = stemsOf('create delete edit');

/** Whether the query asks to read or to change something, if its first word tells. */
export function intentOf(query: string): 'read' | 'write' | undefined {
  if (QUESTION.test(query)) return 'read';
  const [verb = ''] = termsIn(query);
  const means = (verbs: string[]): boolean => verbs.some((one) => one === verb || synonymsOf(verb).includes(one));
  if (means(READING)) return 'read';
  // "Open" is also said of pages, and of issues that are not closed.
  return means(WRITING) && verb !== 'open' ? 'write' : undefined;
}
