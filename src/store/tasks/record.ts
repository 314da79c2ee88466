// A task's folder. Each file is replaced whole or appended to, so a crash at any point leaves it readable.
import { randomBytes } from 'node:crypto';
import { appendFileSync, closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { UserError } from '../../core/errors.ts';
import { namesIn, readJsonIfSound, stampOf, statOf, writeFileAtomic } from '../../core/files.ts';
import { homeFolder } from '../../core/installation.ts';
import { parseJsonLines } from '../../core/json.ts';
import { asObject } from '../../core/objects.ts';
import { quote, shorten } from '../../core/text.ts';
import { redact } from '../../secrets/redact.ts';
import { isAlive, type Owner } from './owner.ts';
import { isFinal, type Status } from './status.ts';

export const TASK_VERSION = 1;
const TAIL_BYTES = 512 * 1024;
const READ_AT_ONCE = 200;

export type FailureType = 'login' | 'environment' | 'agent' | 'timeout';

export interface Choice {
  id: string;
  label: string;
  means?: 'yes' | 'no' | undefined;
}

export interface Question {
  text: string;
  choices: Choice[];
  /** Whether an answer other than a choice is of any use. */
  takesText?: boolean;
}

export interface TaskRecord {
  version: typeof TASK_VERSION;
  taskId: string;
  status: Status;
  title: string;
  agentId: string;
  projectPath?: string | undefined;
  /** For a task in a git worktree: its branch, and its folder until the task has succeeded. */
  branch?: string | undefined;
  worktree?: string | undefined;
  createdAt: string;
  updatedAt: string;
  /** What it is doing, or how it ended. */
  progress: string;
  /** Turns of the agent that were verified. */
  roundsUsed: number;
  /** How many reports there are. They count from 0, and `verify_task` adds one without using a round. */
  reports: number;
  errorType?: FailureType | 'verification' | 'internal' | undefined;
  question?: (Question & { id: string }) | undefined;
  sessionId?: string | undefined;
  planDoc?: string | undefined;
  owner: Owner;
}

const tasksFolder = (): string => join(homeFolder(), 'tasks');
export const folderOf = (taskId: string): string => join(tasksFolder(), taskId);
export const logFile = (taskId: string): string => join(folderOf(taskId), 'agent.log');
export const reportFile = (folder: string, round: number, ending: 'json' | 'md'): string =>
  join(folder, `report-${round}.${ending}`);
const eventsFile = (taskId: string): string => join(folderOf(taskId), 'events.jsonl');

export function newTaskId(): string {
  return `tsk_${new Date().toISOString().replace(/\D/g, '').slice(0, 17)}_${randomBytes(3).toString('hex')}`;
}

export function addEvent(taskId: string, type: string, message: string, fields: object = {}): void {
  const event = {
    v: TASK_VERSION,
    at: new Date().toISOString(),
    type,
    ...fields,
    message: shorten(redact(message), 500),
  };
  appendFileSync(eventsFile(taskId), `${JSON.stringify(event)}\n`, { mode: 0o600 });
}

const recordFile = (taskId: string): string => join(folderOf(taskId), 'task.json');

function changed(record: TaskRecord, changes: Partial<TaskRecord>): TaskRecord {
  return {
    ...record,
    ...changes,
    progress: redact(changes.progress ?? record.progress),
    updatedAt: new Date().toISOString(),
  };
}

/** Stores the record with `changes`, and an event if they name a status. */
export function saveTask(record: TaskRecord, changes: Partial<TaskRecord>): TaskRecord {
  const saved = changed(record, changes);
  writeFileAtomic(recordFile(record.taskId), JSON.stringify(saved));
  if (changes.status) addEvent(record.taskId, 'status', saved.progress, { status: changes.status });
  return saved;
}

/** For a full disk: the file's own block has room, though there is none for a second file. */
export function overwriteTask(record: TaskRecord, changes: Partial<TaskRecord>): TaskRecord {
  const saved = changed(record, { ...changes, progress: shorten(changes.progress ?? '', 500) });
  const path = recordFile(record.taskId);
  writeFileSync(path, JSON.stringify(saved).padEnd(statOf(path)?.size ?? 0), { flag: 'r+' });
  return saved;
}

export function storedTask(taskId: string): TaskRecord | undefined {
  if (!/^\w[\w-]{0,99}$/.test(taskId)) return undefined;
  const stored = asObject(readJsonIfSound(recordFile(taskId)));
  return stored.version === TASK_VERSION && stored.owner ? (stored as unknown as TaskRecord) : undefined;
}

export const INTERRUPTED = {
  status: 'interrupted',
  progress: 'Its gateway stopped before it had ended. Rework it to go on.',
  question: undefined,
} as const;

/** As it stands: a task whose gateway has died is `interrupted`, whatever its file says. */
function currentTask(taskId: string): TaskRecord | undefined {
  const record = storedTask(taskId);
  if (!record || isFinal(record.status) || isAlive(record.owner, taskId)) return record;
  // Its last word may have come just before its death.
  const last = storedTask(taskId) ?? record;
  return isFinal(last.status) || isAlive(last.owner, taskId) ? last : { ...last, ...INTERRUPTED };
}

export function readTask(taskId: string): TaskRecord {
  const record = currentTask(taskId);
  if (!record) throw new UserError(`There is no task ${quote(taskId)}. List them with query_info, type "tasks".`);
  return record;
}

/** The tasks that had ended at the last listing, by their files. A look at a file's times spares reading it again. */
let ended = new Map<string, { stamp: string; record: TaskRecord }>();

/** Newest first. */
export async function* allTasks(): AsyncGenerator<TaskRecord> {
  const [folder, seen] = [tasksFolder(), new Map() as typeof ended];
  for (const [index, taskId] of namesIn(folder).sort().reverse().entries()) {
    if (index % READ_AT_ONCE === 0) await setImmediate();
    const file = `${folder}/${taskId}/task.json`;
    const [stamp, known] = [stampOf(file), ended.get(file)];
    const record = known?.stamp === stamp ? known.record : currentTask(taskId);
    if (!record) continue;
    // That a task was interrupted is not in its file.
    if (isFinal(record.status) && record.status !== 'interrupted') seen.set(file, { stamp, record });
    yield record;
  }
  ended = seen;
}

export function lastLines(path: string, count: number): string[] {
  const size = statOf(path)?.size ?? 0;
  if (size === 0 || count === 0) return [];
  const bytes = Buffer.alloc(Math.min(size, TAIL_BYTES));
  const descriptor = openSync(path, 'r');
  readSync(descriptor, bytes, 0, bytes.length, size - bytes.length);
  closeSync(descriptor);
  return bytes
    .toString()
    .split('\n')
    .slice(size > TAIL_BYTES ? 1 : 0, -1)
    .slice(-count);
}

export function lastEvents(taskId: string, count: number): unknown[] {
  return parseJsonLines(lastLines(eventsFile(taskId), count));
}
