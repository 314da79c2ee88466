// What each headless agent's JSON events say about its turn.
import { asObject, type JsonObject } from '../../../core/objects.ts';
import type { ProfileFields } from '../options.ts';

/** What one event adds to what is known. */
export interface EventFacts {
  session?: unknown;
  /** Its whole last message, or the next piece of it. */
  text?: unknown;
  moreText?: unknown;
  step?: unknown;
  ending?: 'done' | 'failed';
  error?: string;
  wasDenied?: boolean;
}

const describe = (error: unknown): string =>
  typeof error === 'string' ? error : JSON.stringify(error ?? 'no reason given');

function codex({ type, thread_id, item, error, message }: JsonObject): EventFacts {
  const { type: kind, text, command } = asObject(item);
  if (type === 'thread.started') return { session: thread_id };
  if (type === 'turn.completed') return { ending: 'done' };
  if (type === 'turn.failed') return { ending: 'failed', error: describe(asObject(error).message ?? error) };
  if (type === 'error') return { error: describe(message) };
  // An item of type `error` is a warning, and also appears in turns that succeed.
  if (type !== 'item.completed' || kind === 'error') return {};
  return kind === 'agent_message' ? { text } : { step: command ?? kind };
}

/** Qwen Code follows this format, but reports a failed request to its model as a success. */
function claude({
  type,
  session_id,
  is_error,
  result,
  error,
  subtype,
  permission_denials,
  message,
}: JsonObject): EventFacts {
  if (type !== 'result') {
    const { content } = asObject(message);
    return {
      session: session_id,
      step: Array.isArray(content) ? content.map(asObject).find((block) => block.type === 'tool_use')?.name : undefined,
    };
  }
  const hasFailed = is_error === true || /^error/.test(String(subtype)) || /^\s*\[?API Error/.test(String(result));
  if (hasFailed) return { session: session_id, ending: 'failed', error: describe(result || error || subtype) };
  return {
    session: session_id,
    ending: 'done',
    text: result,
    wasDenied: Array.isArray(permission_denials) && permission_denials.length > 0,
  };
}

function gemini({ type, session_id, role, content, tool_name, status, error }: JsonObject): EventFacts {
  if (type === 'message') return role === 'assistant' ? { moreText: content } : {};
  if (type === 'tool_use') return { step: tool_name, text: '' };
  if (type !== 'result') return { session: session_id };
  return status === 'success' ? { ending: 'done' } : { ending: 'failed', error: describe(error) };
}

function opencode({ type, sessionID: session, part, error }: JsonObject): EventFacts {
  const { text, tool, reason } = asObject(part);
  if (type === 'error')
    return { session, ending: 'failed', error: describe(error).replace('"statusCode":', 'status ') };
  return {
    session,
    text: type === 'text' ? text : undefined,
    step: tool,
    ending: reason === 'stop' ? 'done' : undefined,
  };
}

export const EVENT_READERS: Record<NonNullable<ProfileFields['events']>, (event: JsonObject) => EventFacts> = {
  codex,
  claude,
  qwen: claude,
  gemini,
  opencode,
};
