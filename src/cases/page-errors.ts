import { type JsonObject, objectsIn } from '../core/objects.ts';
import type { ToolResult } from '../core/tool.ts';
import { answerOf } from './rig.ts';

const MOST_PER_STEP = 10;

/** The app's uncaught errors, each told once. */
export class PageErrors {
  private readonly told = new Set<string>();

  constructor(private readonly tv: (tool: string, args: JsonObject) => Promise<ToolResult>) {}

  /** Those since the last time. A device that cannot tell has none to report. */
  async next(): Promise<string[]> {
    const result = await this.tv('console', { levels: ['error'], limit: MOST_PER_STEP });
    const { exceptions } = result.isError === true ? { exceptions: [] } : answerOf(result);
    return objectsIn(exceptions).flatMap(({ at, text, url, line }) => {
      const said = url && !String(text).includes(String(url)) ? `${text} (${url}:${line})` : String(text);
      if (this.told.has(`${at} ${said}`)) return [];
      this.told.add(`${at} ${said}`);
      return [said];
    });
  }
}
