// What the app showed and complained of while the steps were played.
import { addressOf, callDevice } from '../../src/cases/device.ts';
import { withoutCode } from '../../src/cases/playwright.ts';
import { answerOf, textOf } from '../../src/cases/rig.ts';
import { UserError } from '../../src/core/errors.ts';
import type { JsonObject } from '../../src/core/objects.ts';
import { objectsIn } from '../../src/core/objects.ts';
import type { ToolContext, ToolResult } from '../../src/core/tool.ts';

export interface Complaints {
  consoleErrors: string[];
  failedRequests: string[];
}

export interface Watch {
  complaints(): Promise<Complaints>;
  screenshot(): Promise<ToolResult>;
}

const FAILED_REQUEST = /^\d+\. \[(\w+)\] (\S+) => \[(?:FAILED|([45]\d\d))\] ?(.*)$/gm;

/** The assistant may have used this browser before, so what is there at the start is left out. */
export async function watchBrowser(context: ToolContext, prefix: string): Promise<Watch> {
  const ask = async (tool: string, args: JsonObject): Promise<string> => {
    const result = await context.call(`${prefix}browser_${tool}`, args);
    if (result.isError === true) throw new UserError(textOf(result));
    return withoutCode(textOf(result));
  };
  const all = async (): Promise<Complaints> => {
    const log = await ask('console_messages', { level: 'error', all: true });
    const requests = await ask('network_requests', { static: true, all: true });
    // An entry ends with its source, or with its stack.
    const entries = log
      .replace(/^Total messages:.*\n?(Returning .*)?/, '')
      .trim()
      .split(/(?<= @ \S{0,2000}:\d+|^ +at .{0,2000})\n(?! +at )|\n(?=\[ERROR\] )/m);
    return {
      consoleErrors: entries.filter(Boolean).map((entry) => entry.replace(/^\[ERROR\] /, '')),
      failedRequests: [...requests.matchAll(FAILED_REQUEST)].map(([, ...parts]) => parts.filter(Boolean).join(' ')),
    };
  };
  const before = await all();
  const since = (old: string[], now: string[]): string[] =>
    old.every((entry, index) => entry === now[index]) ? now.slice(old.length) : now;
  return {
    screenshot: () => context.call(`${prefix}browser_take_screenshot`, {}),
    async complaints() {
      const now = await all();
      return {
        consoleErrors: since(before.consoleErrors, now.consoleErrors),
        failedRequests: since(before.failedRequests, now.failedRequests),
      };
    },
  };
}

/** A draft starts with a launch, which starts the console anew. */
export function watchTv(context: ToolContext, device: string | undefined): Watch {
  const address = addressOf(device, context);
  return {
    screenshot: () => callDevice(context, address, 'screenshot', {}),
    async complaints() {
      const { messages, exceptions, failedRequests } = answerOf(
        await callDevice(context, address, 'console', { levels: ['error'] }),
      );
      return {
        consoleErrors: [...objectsIn(messages), ...objectsIn(exceptions)].map(({ text }) => String(text)),
        failedRequests: objectsIn(failedRequests).map(({ method, url, text }) =>
          [method, url, text].filter(Boolean).join(' '),
        ),
      };
    },
  };
}
