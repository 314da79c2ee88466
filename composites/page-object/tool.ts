import * as z from 'zod';
import type { Composite } from '../../src/core/in-process-server.ts';
import { defineTool } from '../../src/core/tool.ts';

const input = z.strictObject({
  url: z.string().describe('An http(s) address.'),
  className: z.string().max(200).optional().describe("Default: from the page's heading or title."),
  language: z.enum(['ts', 'js', 'python']).optional().describe('Default: from `path`, else ts.'),
  storageState: z.string().min(1).optional().describe('A Playwright storage state file, for a page behind a login.'),
  path: z.string().min(1).optional().describe('Also writes the code to this file.'),
  overwrite: z.boolean().default(false),
});

export type PageObjectArguments = z.output<typeof input>;

export const pageObjectFromUrl: Composite = {
  tool: defineTool({
    name: 'page_object_from_url',
    description:
      'Opens a page in a headless browser and returns a Playwright page object: named locators, a method for each ' +
      'form, and table rows and cards by their text. Each locator is checked on the live page. `unstable` lists ' +
      'what has no lasting locator. It clicks and types nothing.',
    input,
    effect: 'write',
    paths: { path: 'write', storageState: 'upload' },
    run: async (args, context) => (await import('./generate.ts')).generatePageObject(args, context),
  }),
};
