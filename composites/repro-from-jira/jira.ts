// Reads through the jira server's `jira_get`.
import { textOf } from '../../src/cases/answers.ts';
import { jsonOfResult } from '../../src/compare/envelopes.ts';
import { UserError } from '../../src/core/errors.ts';
import { LIMITS, LimitError } from '../../src/core/limits.ts';
import { asObject, isObject, type JsonObject, objectsIn } from '../../src/core/objects.ts';
import { tellProgress } from '../../src/core/progress.ts';
import { quote } from '../../src/core/text.ts';
import type { ToolContext } from '../../src/core/tool.ts';
import { numberIn } from '../../src/reports/readers/report-entry.ts';
import { redact } from '../../src/secrets/redact.ts';

const API = '/rest/api/3';

interface Request {
  path: string;
  queryParams?: Record<string, string>;
}

export function issueKeyIn(given: string): string {
  const inAddress = /^https?:.*(?:\/browse\/|\/issues\/|selectedIssue=)([a-z]\w*-\d+)/i.exec(given.trim())?.[1];
  const key = inAddress ?? /^([a-z]\w*-)?\d+$/i.exec(given.trim())?.[0];
  if (!key) throw new UserError(`issue ${quote(redact(given))} is no issue key. Give one such as SHOP-42.`);
  return key.toUpperCase();
}

export class Jira {
  private readonly tool: string;
  private calls = 0;

  constructor(private readonly context: ToolContext) {
    const servers = context.servers().filter(({ use, state }) => use === 'jira' && state !== 'disabled');
    this.tool = `${(servers.find(({ key }) => key === 'jira') ?? servers[0])?.key ?? 'jira'}__jira_get`;
  }

  /** The issue with all of its comments. */
  async issue(key: string): Promise<{ issue: JsonObject; comments: JsonObject[] }> {
    const path = `${API}/issue/${key}`;
    const issue = asObject(
      await this.get({ path, queryParams: { expand: 'names' } }).catch((error) => this.explain(error, key)),
    );
    if (!isObject(issue.fields)) throw new UserError(`The answer for ${key} is no Jira issue. Check the jira server.`);
    const first = asObject(issue.fields.comment);
    const total = numberIn(first.total) ?? 0;
    if (total > LIMITS.issueComments.max)
      throw new LimitError(LIMITS.issueComments, key, 'Copy its steps to a new issue.');
    let comments = objectsIn(first.comments);
    // The issue holds one page of them, and not always the first.
    if (comments.length < total) comments = [];
    while (comments.length < total) {
      const queryParams = { startAt: String(comments.length), maxResults: '100' };
      const page = objectsIn(asObject(await this.get({ path: `${path}/comment`, queryParams })).comments);
      if (page.length === 0) break;
      comments.push(...page);
    }
    return { issue, comments };
  }

  /** Jira Cloud takes a wrong token for no login, and then answers that the issue does not exist. */
  private async explain(error: unknown, key: string): Promise<never> {
    if (!(error instanceof UserError) || !/\bHTTP 40[34]\b/.test(error.message)) throw error;
    await this.get({ path: `${API}/myself` });
    if (error.message.includes('HTTP 403'))
      throw new UserError(`Jira refused this account access to ${key}. Ask for it. ${error.message}`);
    throw new UserError(
      `The issue ${key} was not found: it does not exist, or this account may not see it. Check the key.`,
    );
  }

  private async get(request: Request): Promise<unknown> {
    if (++this.calls > LIMITS.jiraCalls.max)
      throw new LimitError(LIMITS.jiraCalls, 'This issue', 'Copy its steps to a new one.');
    tellProgress(this.context, 'Reading the issue');
    const result = await this.context.call(this.tool, { ...request, outputFormat: 'json' });
    if (result.isError === true) throw new UserError(textOf(result));
    const reading = jsonOfResult(result);
    if (reading.ok) return reading.json;
    throw new UserError(`Jira could not be read: ${this.tool} ${reading.problem}. Run \`qualien-mcp doctor\`.`);
  }
}
