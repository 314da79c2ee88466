// A headless command line, started anew for each turn.
import { join } from 'node:path';
import { writeFileAtomic } from '../../../core/files.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { unlessAborted } from '../../../core/waiting.ts';
import {
  AgentFailure,
  type Assignment,
  argumentsFor,
  type Conversation,
  failureFrom,
  onLines,
  type Reply,
  startAgent,
} from './conversation.ts';
import { EVENT_READERS, type EventFacts } from './events.ts';

const LONGEST_ARGUMENT = process.platform === 'win32' ? 8000 : 120_000;
const LONGEST_REPLY = 200_000;

interface Heard extends Reply, Pick<EventFacts, 'ending' | 'error'> {}

function eventIn(line: string): JsonObject | undefined {
  try {
    return line.startsWith('{') ? asObject(JSON.parse(line)) : undefined;
  } catch {
    return undefined;
  }
}

function hear(line: string, heard: Heard, assignment: Assignment): void {
  const { events } = assignment.profile;
  assignment.log(line);
  const event = events && eventIn(line);
  const facts: EventFacts = events ? (event && EVENT_READERS[events](event)) || {} : { moreText: `${line}\n` };
  // It goes into the next command line, where it must not read as a flag.
  if (typeof facts.session === 'string' && /^\w[\w.:-]*$/.test(facts.session)) assignment.session = facts.session;
  if (typeof facts.step === 'string') assignment.note(facts.step);
  if (typeof facts.text === 'string') heard.text = facts.text;
  if (typeof facts.moreText === 'string') heard.text += facts.moreText;
  if (heard.text.length > 2 * LONGEST_REPLY) heard.text = heard.text.slice(-LONGEST_REPLY);
  if (heard.ending !== 'failed') heard.ending = facts.ending ?? heard.ending;
  heard.error = facts.error ?? heard.error;
  heard.wasDenied ||= facts.wasDenied;
}

function commandLine(assignment: Assignment, template: string[], prompt: string): { args: string[]; input: string } {
  const { profile, folder, session = '' } = assignment;
  const named = /<prompt:(arg|file|stdin)>/.exec(template.join(' '))?.[1];
  const mode = named ?? profile.promptMode ?? 'stdin';
  const file = join(folder, 'prompt.md');
  if (mode === 'file') writeFileAtomic(file, prompt);
  if (mode === 'arg' && Buffer.byteLength(prompt) > LONGEST_ARGUMENT) {
    throw new AgentFailure(
      'environment',
      `The prompt is too long for an argument (${LONGEST_ARGUMENT} bytes). Shorten it, or use promptMode "stdin" or "file".`,
    );
  }
  const values = { 'prompt:arg': prompt.replaceAll('\0', ''), 'prompt:file': file, session };
  const args = argumentsFor(assignment, named ? template : [...template, `<prompt:${mode}>`], values);
  return { args, input: (profile.promptMode ?? mode) === 'stdin' || mode === 'stdin' ? prompt : '' };
}

async function run(assignment: Assignment, template: string[], prompt: string): Promise<Reply> {
  const { profile, signal } = assignment;
  const { args, input } = commandLine(assignment, template, prompt);
  const child = startAgent(assignment, profile.command ?? '', args);
  const heard: Heard = { text: '' };
  onLines(child.stdout, (line) => hear(line, heard, assignment));
  // Some agents wait for as long as stdin is open.
  child.stdin.end(input);
  const exit = await unlessAborted(child.exited, signal).finally(() => child.stop());
  if (profile.events ? heard.ending === 'done' : exit.code === 0) return heard;
  const silent = profile.events && exit.code === 0 ? ' without saying that it had finished' : '';
  const said = [`it ${exit.text}${silent}.`, heard.text.slice(-600).trim(), child.lastStderr().slice(-800)];
  throw failureFrom(profile, heard.error ?? said.filter(Boolean).join('\n'));
}

export function spawnConversation(assignment: Assignment): Conversation {
  const { argsTemplate = [], resumeArgsTemplate } = assignment.profile;
  return {
    async turn({ whole, next }) {
      // An agent that cannot resume knows nothing of its last turn, so it gets the whole task again.
      if (!resumeArgsTemplate || !assignment.session) return run(assignment, argsTemplate, whole);
      try {
        return await run(assignment, resumeArgsTemplate, next);
      } catch (error) {
        // An agent that was killed early may not have saved its conversation.
        const isLost =
          error instanceof AgentFailure &&
          /no (rollout|conversation|session)|(session|thread).* not found|invalid session/i.test(error.message);
        if (!isLost) throw error;
        assignment.note('The conversation is gone, so a new one starts.');
        return run(assignment, argsTemplate, whole);
      }
    },
    close: async () => {},
  };
}
