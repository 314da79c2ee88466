// A case's hold on a TV: its lock, its faults and its evidence.
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { answerOf, pictureIn, textOf } from '../../../cases/answers.ts';
import { CONSOLE_LINES, type Collector, type Exhibit } from '../../../cases/evidence.ts';
import type { Fault } from '../../../cases/faults.ts';
import { HOLDER } from '../../../cases/holder.ts';
import { TAPS, type Tap } from '../../../cases/proving/tap.ts';
import type { Complaints, Gateway, Lease, Moment, PlannedCall, Sight } from '../../../cases/surface.ts';
import { messageOf, UserError } from '../../../core/errors.ts';
import { readJsonIfSound } from '../../../core/files.ts';
import { artifactsFolder } from '../../../core/installation.ts';
import { stringifyJson } from '../../../core/json.ts';
import { isObject, type JsonObject, objectsIn } from '../../../core/objects.ts';
import { quote } from '../../../core/text.ts';
import type { ToolResult } from '../../../core/tool.ts';
import type { Redactor } from '../../../secrets/redactor.ts';
import type { Measures } from '../../../store/run-result.ts';
import { HAS_SECRET, hasSecret, SECRET_TEXTS } from '../collectors/given-secrets.ts';
import { RESERVATION_MS } from '../reservation.ts';
import { callDevice, type DeviceAddress } from './device.ts';
import type { NumberedFault } from './faults.ts';
import { hideTyped, secretTextsIn, withoutSecrets } from './secrets.ts';

const RELEASE_MS = 5000;

function consoleTail({ messages, exceptions, failedRequests }: JsonObject): string {
  const entries = [messages, exceptions, failedRequests].flatMap(objectsIn);
  return entries
    .sort((one, other) => Number(one.at) - Number(other.at))
    .slice(-CONSOLE_LINES)
    .map(({ level, method, text, url }) => `[${level}] ${method ? `${method} ${url} ` : ''}${text}`)
    .join('\n');
}

function harAt(path: string): Exhibit {
  const isOurs = dirname(path) === join(artifactsFolder(), 'tv') && path.endsWith('.har');
  const content = isOurs ? readJsonIfSound(path) : undefined;
  if (!isObject(content)) return { text: `The HAR is on the device's gateway, at ${path}` };
  rmSync(path);
  return { content, extension: 'har', mimeType: 'application/json' };
}

export class TvLease implements Lease {
  private isUsed = false;
  private told = new Set<string>();
  private lost: string | undefined;
  /** Undefined if an outer case holds the device. */
  private renewal: NodeJS.Timeout | undefined;

  constructor(
    private readonly rig: Gateway,
    private readonly address: DeviceAddress,
    private readonly meta: JsonObject,
    private readonly redactor: Redactor,
  ) {}

  /** Waits for the device's lock, and keeps it until `release`. */
  async take(tap: Tap | undefined): Promise<this> {
    if (tap && this.address.site)
      throw new UserError('A device of another gateway cannot be given faults from here. Run `prove` on that machine.');
    if (tap) TAPS.set(this.meta[HOLDER], tap);
    const { isNew } = await this.ask('lease', { action: 'take' }, this.rig.signal).finally(() =>
      TAPS.delete(this.meta[HOLDER]),
    );
    if (isNew === true) this.renewal = setInterval(() => this.keep('renew', RESERVATION_MS), RESERVATION_MS / 3);
    return this;
  }

  async call({ tool, args }: PlannedCall, signal: AbortSignal): Promise<ToolResult> {
    const bare = tool.slice(this.address.prefix.length);
    // What an app threw before the case is not the case's. A launch starts the console anew.
    const isSetUp = /^(stub|unstub|offline|throttle)$/.test(bare);
    const hasPast = !this.isUsed && !isSetUp && bare !== 'launch' && bare !== 'install';
    this.isUsed ||= !isSetUp;
    // If the device cannot tell, the step's own call says why.
    if (hasPast) await this.newFaults({ connects: true, waits: false }, signal).catch(() => signal.throwIfAborted());
    return this.send(bare, args, signal);
  }

  async faults(moment: Moment, signal: AbortSignal): Promise<Fault[]> {
    return this.isUsed ? this.newFaults({ connects: false, waits: moment === 'ending' }, signal) : [];
  }

  async causes(signal: AbortSignal): Promise<string[]> {
    const { failedRequests } = await this.complaints(signal);
    // Frameworks ask for many files that they can do without.
    const graver = failedRequests.filter((request) => !request.endsWith('HTTP 404'));
    return (graver.length > 0 ? graver : failedRequests)
      .slice(-3)
      .reverse()
      .map((request) => `A request failed: ${request}`);
  }

  async complaints(signal: AbortSignal): Promise<Complaints> {
    const { messages, exceptions, failedRequests } = this.isUsed
      ? await this.ask('console', { levels: ['error'] }, signal)
      : ({} as JsonObject);
    return {
      consoleErrors: [...objectsIn(messages), ...objectsIn(exceptions)].map(({ text }) => String(text)),
      failedRequests: objectsIn(failedRequests).map(({ method, url, text }) =>
        [method, url, text].filter(Boolean).join(' '),
      ),
    };
  }

  async observe({ isAfresh }: { isAfresh: boolean }, signal: AbortSignal): Promise<Sight | undefined> {
    return this.isUsed && !isAfresh ? ((await this.ask('observe', {}, signal)) as unknown as Sight) : undefined;
  }

  async measures(signal: AbortSignal): Promise<Measures> {
    return this.isUsed ? this.ask('measures', {}, signal) : {};
  }

  collectors(): Collector[] {
    if (!this.isUsed) return [];
    return [
      { name: 'state', collect: async (signal) => ({ text: stringifyJson(await this.ask('state', {}, signal), 2) }) },
      {
        name: 'console',
        collect: async (signal) => ({ text: consoleTail(await this.ask('console', { limit: CONSOLE_LINES }, signal)) }),
      },
      {
        name: 'network',
        // Without response bodies, which a slow TV takes minutes to give.
        collect: async (signal) =>
          harAt(String((await this.ask('network', { action: 'har', withBodies: false }, signal)).path)),
      },
      // After the others, since a capture can hang an engine for a while.
      {
        name: 'screenshot',
        isScreen: true,
        collect: async (signal) => {
          const result = await this.send('picture', {}, signal);
          return pictureIn(result) ?? Promise.reject(new UserError(textOf(result)));
        },
      },
    ];
  }

  async release(): Promise<string | undefined> {
    if (!this.renewal) return undefined;
    clearInterval(this.renewal);
    await this.keep('release', RELEASE_MS);
    return this.lost;
  }

  private async send(tool: string, args: JsonObject, signal: AbortSignal): Promise<ToolResult> {
    const { redactor } = this;
    const meta: JsonObject = { ...this.meta, ...(hasSecret(args, redactor) && { [HAS_SECRET]: true }) };
    if (tool === 'screenshot' && this.address.site) {
      const shown = await callDevice(this.rig, this.address, 'picture', {}, { meta, signal });
      if (shown.isError) return shown;
      meta[SECRET_TEXTS] = await secretTextsIn(shown, redactor);
    }
    const result = await callDevice(this.rig, this.address, tool, args, { meta, signal, redactor });
    if (result.isError) return result;
    if (tool === 'type') hideTyped(String(args.text), answerOf(result), redactor);
    return tool === 'picture' ? withoutSecrets(result, redactor) : result;
  }

  private async ask(tool: string, args: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    return answerOf(await this.send(tool, args, signal));
  }

  private async newFaults(args: JsonObject, signal: AbortSignal): Promise<Fault[]> {
    const all = (await this.ask('faults', { ...args, baseUrl: this.rig.qe.cases.baseUrl }, signal))
      .faults as NumberedFault[];
    const { told } = this;
    this.told = new Set(all.map(({ id }) => id));
    return all.filter(({ id }) => !told.has(id));
  }

  private async keep(action: 'renew' | 'release', ms: number): Promise<void> {
    try {
      const { wasHeld } = await this.ask('lease', { action }, AbortSignal.timeout(ms));
      if (wasHeld !== true)
        throw new UserError('its gateway restarted or stood still, or heard nothing from us for too long.');
    } catch (error) {
      this.lost ??= `The lock on ${quote(this.address.id ?? 'the device')} was lost during the case: ${messageOf(error)}`;
    }
  }
}
