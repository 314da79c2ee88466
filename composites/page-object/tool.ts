import { defineTool, type Tool } from '../../src/core/tool.ts';
import { input } from './input.ts';

export const pageObjectFromUrl: Tool = defineTool({
  name: 'page_object_from_url',
  description:
    'Opens a page in a headless browser and returns a Playwright page object: named locators, a method for each ' +
    'form, and table rows and cards by their text. Each locator is checked on the live page. `unstable` lists ' +
    'what has no lasting locator. It clicks and types nothing.',
  input,
  effect: 'write',
  isLong: true,
  paths: { path: 'write', storageState: 'upload' },
  run: async (args, context) => (await import('./generate.ts')).generatePageObject(args, context),
});
