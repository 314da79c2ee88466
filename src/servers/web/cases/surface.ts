// The web app, as cases see it: in a browser, and by HTTP.

import { selectorOf } from '../../../browser/network/filter.ts';
import { BrowserPool } from '../../../browser/pool.ts';
import { isReferenceAt } from '../../../cases/arguments.ts';
import type { StartRecorder } from '../../../cases/recording/surface-recorder.ts';
import type { CallStep } from '../../../cases/step-kind.ts';
import type { Dialect, Gateway, PlannedCall, Surface, SurfaceOptions, Target } from '../../../cases/surface.ts';
import { matcherProblems } from '../../../compare/matchers.ts';
import { UserError } from '../../../core/errors.ts';
import { asObject } from '../../../core/objects.ts';
import { barePattern } from '../../../core/patterns.ts';
import type { ToolInfo } from '../../../core/tool.ts';
import type { Problem, ValuePath } from '../../../core/validation.ts';
import { unlessAborted } from '../../../core/waiting.ts';
import { resolveAddress } from '../../../http/address.ts';
import { webServer } from '../server.ts';
import { webDialect } from './dialects.ts';
import { WebLease } from './lease.ts';
import { isPlaywright, PLAYWRIGHT_DIALECT } from './playwright.ts';
import { WEB_STEPS } from './steps.ts';

const WEB_IS_OFF =
  'Browser and HTTP steps need the web server, which is off or whose key another server has. Add { "use": "web" } under "servers" in the config.';

function keyOf(rig: Gateway): string | undefined {
  const servers = rig.servers().filter(({ use }) => use === 'web');
  return (servers.find(({ key }) => key === 'web') ?? servers[0])?.key;
}

/** What the tool would refuse, beyond its schema. A reference has no value yet. */
function problemsOf({ info: { name }, args }: PlannedCall, rig: Gateway): Problem[] {
  const tried = (path: ValuePath, read: (value: string) => unknown): Problem[] => {
    const value = path.reduce<unknown>((outer, step) => asObject(outer)[step], args);
    try {
      if (typeof value === 'string' && !(isReferenceAt(args, path) && (path[0] !== 'url' || !value.startsWith('/'))))
        read(value);
      return [];
    } catch (error) {
      if (error instanceof UserError) return [{ path, message: error.message }];
      throw error;
    }
  };
  const asPattern = (urlPattern: string): unknown => selectorOf({ urlPattern });
  if (name === 'open' || name === 'request') return tried(['url'], (url) => resolveAddress(url, rig.qe.cases.baseUrl));
  if (name === 'stub') return tried(['urlPattern'], asPattern);
  if (name === 'read') return tried(['pattern'], (pattern) => barePattern(pattern, 'pattern'));
  if (name !== 'expect') return [];
  const { text, value, count, attribute, url, title } = args;
  return [
    ...matcherProblems({ text, value, count, attribute, url, title }, [], true),
    ...tried(['request', 'urlPattern'], asPattern),
  ];
}

export class BrowserSurface implements Surface {
  readonly name = 'browser';
  readonly steps = WEB_STEPS;
  readonly tools = webServer({ options: {} }).tools;
  readonly startRecorder: StartRecorder = async (...given) =>
    (await import('../recording/recorder.ts')).startRecorder(...given);
  private browsers: BrowserPool | undefined;
  /** A browser server has one page for all callers, so cases take turns at it. */
  private lastTurn: Promise<unknown> = Promise.resolve();
  private prefix: string | undefined;

  constructor(private readonly options: SurfaceOptions) {}

  isOn(): boolean {
    return true;
  }

  address(step: CallStep, _device: string | undefined, rig: Gateway): CallStep | undefined {
    if (step.on !== this.name) return undefined;
    this.prefix ??= `${keyOf(rig) ?? 'web'}__`;
    return { ...step, tool: this.prefix + step.tool };
  }

  whyUnknown(tool: string, rig: Gateway): string | undefined {
    return this.tools.some(({ name }) => tool === `web__${name}`) && keyOf(rig) === undefined ? WEB_IS_OFF : undefined;
  }

  dialectOf(info: ToolInfo): Dialect | undefined {
    if (info.use === 'web' || /(^|__)web__request$/.test(info.name)) return webDialect(info.name.replace(/.*__/, ''));
    return isPlaywright(info) ? PLAYWRIGHT_DIALECT : undefined;
  }

  async check(all: readonly PlannedCall[], _device: string | undefined, rig: Gateway): Promise<Target | undefined> {
    const own = all.filter(({ info }) => info.use === 'web');
    const ofPlaywright = all.filter(({ info }) => isPlaywright(info));
    const [first] = ofPlaywright;
    const takesTurn = first !== undefined || all.some(({ info }) => info.use === 'chrome-devtools');
    if (own.length === 0 && !takesTurn) return undefined;
    const strays = all.filter((step) => step.on === this.name && step.info.use !== 'web');
    const usesOurs = !first && own.some(({ info }) => info.name !== 'request');
    const engine = this.options.engine === 'chromium' ? undefined : this.options.engine;
    if (engine && takesTurn)
      throw new UserError(`Not run in ${engine}: this case calls a browser server, which has a browser of its own.`);
    // It starts while the other cases are checked.
    if (usesOurs && !rig.onlyChecks) this.browsers ??= new BrowserPool(this.options, rig.qe.cases.baseUrl);
    const needs = {
      holdBrowser: () => (this.browsers as BrowserPool).hold(),
      playwrightTool: first?.tool,
      otherTools: ofPlaywright.filter(({ info }) => info.server !== first?.info.server).map(({ tool }) => tool),
      closesServer: this.options.isAlone === true,
      readsBodies: own.some(({ args }) => 'bodyContains' in asObject(args.request)),
      hasStubs: own.some(({ info }) => info.name === 'stub'),
    };
    return {
      engine: usesOurs ? engine : undefined,
      look: engine ? `${process.platform}-${engine}` : process.platform,
      steps: new Set([...own, ...ofPlaywright.filter(({ info }) => info.server === first?.info.server)]),
      problems: [
        ...own.flatMap((step) => problemsOf(step, rig).map((problem) => ({ ...problem, step }))),
        ...strays.map((step) => ({ step, path: [], message: WEB_IS_OFF })),
      ],
      acquire: async (options) =>
        new WebLease(rig, options, { ...needs, endTurn: takesTurn ? await this.turn(rig.signal) : () => {} }),
    };
  }

  async close(): Promise<void> {
    await this.browsers?.close();
  }

  /** Resolves with the function that ends the turn. */
  private async turn(signal: AbortSignal): Promise<() => void> {
    const before = this.lastTurn;
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    this.lastTurn = Promise.all([before, ended]);
    await unlessAborted(before, signal).catch((error: unknown) => {
      end();
      throw error;
    });
    return end;
  }
}
