// Playwright's server answers in Markdown sections, one of which repeats the call as code.
import type { ToolInfo } from '../core/tool.ts';

export function isPlaywright({ name, use, inputSchema }: ToolInfo): boolean {
  return use === 'playwright' || (inputSchema.additionalProperties === false && /(^|__)browser_[a-z_]+$/.test(name));
}

/** The listed name of another tool of the same server. */
export function siblingTool(listed: string, name: string): string {
  return listed.replace(/browser_[a-z_]+$/, name);
}

const CODE = /^### Ran Playwright code\n```js\n([\s\S]*?)\n```$/m;

export function codeIn(answer: string): string {
  return CODE.exec(answer)?.[1] ?? '';
}

/** What the page gave. The code would let an expectation find its own words. */
export function withoutCode(answer: string): string {
  const result = /^### Result\n([\s\S]*?)(?=\n### |$(?![\s\S]))/.exec(answer)?.[1];
  return result ?? answer.replace(CODE, '').trim();
}
