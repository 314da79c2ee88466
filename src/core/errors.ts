/** An expected failure. Its message is shown as it is, so it says what failed, what was seen and what to try. */
export class UserError extends Error {}

/** The tool never got to its job: what lies behind it is down, or refused the call. */
export class UnreachedError extends UserError {}

/** The codes of the system, of Chromium and of MCP for a call that did not arrive. */
export const UNREACHED_CODE =
  /\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT|ERR_CONNECTION_REFUSED|ERR_NAME_NOT_RESOLVED)\b|^MCP error -3260[12]/;

export function messageOf(error: unknown): string {
  // Node reports a refused connection to a name with several addresses as an AggregateError with no message.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** The system's error code, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
