// The assistant's calls to a TV, as the short steps that a person would write.
import { asObject, type JsonObject, omit } from '../../core/objects.ts';
import type { ToolContext } from '../../core/tool.ts';
import { addressOf, type DeviceAddress, tvPrefix } from '../device.ts';
import { escapeReferences, mapTexts } from '../references.ts';
import { shortStep } from '../tv-steps.ts';

export class TvCalls {
  /** The case's device: the one that was asked for, else the first that the assistant used. */
  address: DeviceAddress | undefined;
  /** The default device, if it is known to be the case's. */
  defaultId: string | undefined;
  private readonly ownPrefix: string;

  constructor(context: ToolContext, device: string | undefined) {
    this.ownPrefix = tvPrefix(context);
    this.address = device === undefined ? undefined : addressOf(device, context);
  }

  get device(): string | undefined {
    const { site = '', id = '' } = this.address ?? {};
    return site + id || undefined;
  }

  isTvTool(name: string): boolean {
    return this.prefixOf(name) !== undefined;
  }

  isOnDevice(name: string, { device = this.defaultId }: JsonObject): boolean {
    return (
      this.address !== undefined &&
      this.prefixOf(name) === this.address.prefix &&
      device === (this.address.id ?? this.defaultId)
    );
  }

  stepsOf(name: string, given: JsonObject, answer: JsonObject): JsonObject[] {
    const prefix = this.prefixOf(name) ?? '';
    const site = prefix === this.ownPrefix ? '' : prefix.replace(/__tv__$/, '/');
    this.address ??= { prefix, site, id: given.device as string | undefined };
    const tool = name.slice(prefix.length);
    const args = tool === 'goto' && given.ref !== undefined ? this.withoutRef(given, asObject(answer.focus)) : given;
    if (!this.isOnDevice(name, args)) return [{ call: name, arguments: args }];
    const own = omit(args, 'device');
    if (tool === 'sequence') return (own.mode ?? 'run') === 'run' ? this.unescaped(own.steps) : [];
    return [shortStep(tool, own) ?? { call: `${this.ownPrefix}${tool}`, arguments: own }];
  }

  private prefixOf(name: string): string | undefined {
    return name.startsWith(this.ownPrefix) ? this.ownPrefix : /^[\w-]+?__tv__/.exec(name)?.[0];
  }

  private withoutRef(args: JsonObject, { testid, path, text }: JsonObject): JsonObject {
    const words =
      typeof text === 'string' && text !== '' && !text.endsWith('…') ? { text: escapeReferences(text) } : {};
    return { ...omit(args, 'ref'), ...(testid ? { testid } : { selector: path }), ...words };
  }

  /** The steps of a sequence were a case already, so their references are real. */
  private unescaped(steps: unknown): JsonObject[] {
    return mapTexts(steps, (text) => text.replaceAll('$${', () => '${')) as JsonObject[];
  }
}
