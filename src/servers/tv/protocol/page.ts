// Runs code in the page. Our modules are held by the inspector's object ids, so nothing is put on `window`.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { builtFile } from '../../../core/installation.ts';
import { parseJson, stringifyJson } from '../../../core/json.ts';
import { LIMITS, LimitError } from '../../../core/limits.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { shorten } from '../../../core/text.ts';
import { oneAtATime, poll, TimeoutError } from '../../../core/waiting.ts';
import type { TvRequest } from '../network/request.ts';
import { CANVASES, type Outcome, type PageModules, type Reading, type UnreadPicture } from '../page/api.ts';
import { textsInClosedRoots } from './closed-roots.ts';
import type { Connection } from './connection.ts';
import { PageError, ProtocolError, ReloadedError } from './errors.ts';
import { type Frame, frameIn, type Send } from './frames.ts';
import { layeredCanvases } from './layers.ts';

type ModuleName = keyof PageModules;
type Remote<Module> = {
  [Name in keyof Module]: Module[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Result>
    : never;
};

const INVOKE = `function (name, json) {
  return JSON.stringify([this[name].apply(this, JSON.parse(json)), this.usePictures ? this.unreadPictures() : []]);
}`;
/** Their answer depends on what pictures hide, and they change nothing, so they are called again once that is known. */
const SEEING = ['observe', 'texts', 'someTexts', 'seenThrough', 'count', 'hasScene', 'focusShows', 'read'];
const MOST_PICTURE_ROUNDS = 4;
const PICTURE_READERS: ModuleName[] = ['app', 'video', 'recorder', 'framed'];
const FRAME = 'function (id) { return this.frame(id); }';
const USE_PICTURES = 'function (pictures) { this.usePictures(pictures); return "[]"; }';
const ADOPT_CONTEXTS = 'function () { this.adoptContexts.apply(this, arguments); return "[]"; }';
const ADOPT_LAYERS = 'function () { return JSON.stringify([this.adoptLayers.apply(this, arguments)]); }';
const CONTEXTS = ['CanvasRenderingContext2D', 'WebGLRenderingContext', 'WebGL2RenderingContext', 'GPUCanvasContext'];
/** WebKit 538 never answers a request of 64 KB. */
const PIECE_LENGTH = 50_000;
const DRAW_MS = 5000;
const SETTLE = 'function (value, ticket, awaits) { return JSON.stringify([this.settle(value, ticket, awaits)]); }';
const ADOPT = 'function (objects) { return JSON.stringify([this.adopt(objects)]); }';
const PAGE_GONE =
  /context|find object|object.*not found|frame has gone|navigated|injected script|inspected|same JavaScript world/i;
/** How long a page may take to come back after it navigated. */
const RETURN_MS = 10_000;
const PROMISE_MS = 30_000;
const POLL_MS = 20;
/** Each search of the heap collects its garbage, so they come ever more seldom, and end. */
const SEARCH_PAUSES_MS = [100, 200, 400, 800, 1500, 3000, 5000, 10_000, 20_000];

/** Tells our code from the app's in a CPU profile. */
export const OWN_SCRIPT = 'qualien-mcp-page.js';

export function moduleSource(name: ModuleName): string {
  return `${readFileSync(builtFile(`page/${name}.js`), 'utf8')}\n//# sourceURL=${OWN_SCRIPT}\n`;
}

interface Evaluated {
  value: unknown;
  /** Given where JSON has no such value: `undefined`, `NaN`, a function. */
  type?: string;
}

export class Page {
  readonly app = this.module('app');
  private readonly handles = new Map<ModuleName, Promise<string>>();
  private readonly searches = new WeakMap<Promise<string>, { count: number; nextAt: number }>();
  private lastTicket = 0;
  private offer: Promise<void> | undefined;
  private readonly frames = new Map<number, Promise<Page | 'unread' | undefined>>();
  private readonly send: Send;

  /** With a `frame`, it runs code in that, and only until the frame loads another page. */
  constructor(
    readonly connection: Connection,
    private readonly requests: () => TvRequest[],
    private readonly frame?: Frame,
    private readonly inTurn = oneAtATime(),
  ) {
    this.send = frame?.send ?? ((method, params) => connection.send(method, params));
    if (frame) return;
    connection.on('Page.frameNavigated', (event) => {
      if (!asObject(event.frame).parentId) this.handles.clear();
      this.keepFrames([]);
    });
    connection.on('Runtime.executionContextsCleared', () => {
      this.handles.clear();
      this.keepFrames([]);
    });
  }

  /** The module that reads this document's words. */
  get reader(): 'app' | 'framed' {
    return this.frame ? 'framed' : 'app';
  }

  /** The frame with this id of `texts`. Undefined if it holds no document. */
  enter(id: number): Promise<Page | 'unread' | undefined> {
    const open = async (): Promise<Page | 'unread' | undefined> => {
      const call = {
        objectId: await this.handleOf(this.reader),
        functionDeclaration: FRAME,
        arguments: [{ value: id }],
      };
      const element = await this.run('Runtime.callFunctionOn', call);
      if (!element.objectId) return undefined;
      const frame = await frameIn(this.connection, this.send, element, `frame-${randomUUID()}`).finally(() =>
        this.send('Runtime.releaseObject', { objectId: element.objectId }).catch(() => {}),
      );
      return typeof frame === 'object' ? new Page(this.connection, this.requests, frame, this.inTurn) : frame;
    };
    const known = this.frames.get(id);
    if (known) return known;
    const entered = this.inTurn(open);
    const forget = (): unknown => this.frames.get(id) === entered && this.frames.delete(id);
    this.frames.set(id, entered);
    entered.then((page) => page instanceof Page || forget(), forget);
    return entered;
  }

  /** What we hold of a frame that is gone would show as a leak. */
  leaveFrame(id: number): void {
    // Its page may be gone, and our objects with it.
    this.frames
      .get(id)
      ?.then((page) => (page instanceof Page ? page.release() : undefined))
      .catch(() => {});
    this.frames.delete(id);
  }

  keepFrames(ids: readonly number[]): void {
    for (const id of this.frames.keys()) if (!ids.includes(id)) this.leaveFrame(id);
  }

  /** Of this document and the frames that were entered. */
  async closedTexts(word: string): Promise<string[]> {
    if ((await this.remote('!!Element.prototype.attachShadow')).value !== true) return [];
    const frames = await Promise.all(this.frames.values());
    const texts = await Promise.all([
      this.inTurn(() => textsInClosedRoots(this.send, word)),
      ...frames.map((frame) => (frame instanceof Page ? frame.closedTexts(word) : [])),
    ]);
    return texts.flat();
  }

  /** The functions of a file in page/modules. A call that meets a page load is made again, unless `once`. */
  module<Name extends ModuleName>(name: Name, { once = false } = {}): Remote<PageModules[Name]> {
    const call = async (method: string, args: unknown[]): Promise<unknown> => {
      const attempt = async (): Promise<unknown> => this.invoke(await this.handleOf(name), method, args);
      const polling = { timeoutMs: once || this.frame ? 0 : RETURN_MS, pauseMs: POLL_MS };
      const result = await poll(
        () => attempt().catch(keepReload),
        (seen) => !(seen instanceof ReloadedError),
        polling,
      );
      if (result instanceof ReloadedError) throw result;
      return result;
    };
    return new Proxy({} as Remote<PageModules[Name]>, {
      get: (_target, method) => (method === 'then' ? undefined : (...args: unknown[]) => call(String(method), args)),
    });
  }

  /** Evaluates the user's code. A throw or a rejection is a `PageError`. */
  async evaluate(
    expression: string,
    options: { awaitPromise?: boolean; signal?: AbortSignal; timeoutMs?: number } = {},
  ): Promise<Evaluated> {
    const { awaitPromise = true, signal, timeoutMs = PROMISE_MS } = options;
    const remote = await this.run('Runtime.evaluate', { expression }, { mayLoop: true });
    const { objectId, type } = remote;
    if (objectId === undefined) return withinLimit(primitiveOf(remote));
    const ticket = ++this.lastTicket;
    const release = (): void => void this.connection.send('Runtime.releaseObject', { objectId }).catch(() => {});
    if (type !== 'object') {
      release();
      return { value: shorten(String(remote.description), 500), type: String(type) };
    }
    const handle = await this.handleOf('values');
    const ask = (method: string): Promise<unknown> =>
      this.callOn(handle, INVOKE, [{ value: method }, { value: `[${ticket}]` }]);
    let outcome = (await this.callOn(handle, SETTLE, [
      { objectId },
      { value: ticket },
      { value: awaitPromise },
    ]).finally(release)) as Outcome;
    if (outcome.state === 'pending') {
      const look = async (): Promise<Outcome> => {
        // After a page load, an old engine can give the same id to another object.
        if ((await this.handles.get('values')) !== handle) throw new ReloadedError();
        return (await ask('outcome')) as Outcome;
      };
      const polling = { timeoutMs, pauseMs: POLL_MS, signal };
      outcome = await poll(look, ({ state }) => state !== 'pending', polling).finally(
        () => void ask('forget').catch(() => {}),
      );
    }
    if (outcome.state === 'pending')
      throw new PageError(
        `The promise did not settle within ${timeoutMs} ms. To go on without it, set awaitPromise to false.`,
      );
    if (outcome.state === 'rejected')
      throw new PageError(`The expression was rejected: ${shorten(outcome.reason, 1000)}`);
    const answer = asObject(parseJson(outcome.json));
    return withinLimit('value' in answer ? { value: answer.value } : { value: null, type: 'undefined' });
  }

  /** Hands a module all the objects of the page, among which it finds a framework's. False if it is too soon, or the engine too old. */
  async offerObjects(name: 'app' | 'recorder' | 'video' | 'writing' | 'framed'): Promise<boolean> {
    const handle = this.handleOf(name);
    const { count, nextAt } = this.searches.get(handle) ?? { count: 0, nextAt: 0 };
    if (performance.now() < nextAt) return false;
    this.searches.set(handle, { count: count + 1, nextAt: performance.now() + (SEARCH_PAUSES_MS[count] ?? Infinity) });
    const objectGroup = `search-${++this.lastTicket}`;
    try {
      const { objectId } = await this.remote('Object.prototype', objectGroup);
      const found = await this.instancesOf(objectId, objectGroup);
      const objects = { objectId: asObject(found?.objects).objectId };
      if (!objects.objectId) return false;
      await this.callOn(await handle, ADOPT, [objects]).finally(() => this.attempt('Runtime.releaseObject', objects));
      return true;
    } catch (error) {
      keepReload(error);
      return false;
    } finally {
      this.send('Runtime.releaseObjectGroup', { objectGroup }).catch(() => {});
    }
  }

  /** Takes our listeners out of the page. */
  async leave(): Promise<void> {
    this.keepFrames([]);
    for (const name of ['app', 'video'] as const)
      if (this.handles.has(name)) await this.module(name, { once: true }).dispose();
  }

  private async release(): Promise<void> {
    this.keepFrames([]);
    await this.send('Runtime.releaseObjectGroup', { objectGroup: this.frame?.objectGroup });
  }

  /** An object of the document. In a frame it joins the frame's group, as what is made of an object does. */
  private remote(expression: string, objectGroup?: string): Promise<JsonObject> {
    if (!this.frame) return this.run('Runtime.evaluate', { expression, objectGroup });
    const functionDeclaration = `function () { return ${expression}\n}`;
    return this.run('Runtime.callFunctionOn', { objectId: this.frame.objectId, functionDeclaration });
  }

  private instancesOf(prototypeObjectId: unknown, objectGroup: string): Promise<JsonObject | undefined> {
    return this.attempt('Runtime.queryObjects', { prototypeObjectId, objectGroup });
  }

  /** Undefined if the engine refuses. */
  private attempt(method: string, params: JsonObject): Promise<JsonObject | undefined> {
    return this.send(method, params).catch((error: unknown) => {
      if (error instanceof ProtocolError) return undefined;
      throw error;
    });
  }

  private handleOf(name: ModuleName): Promise<string> {
    const known = this.handles.get(name);
    if (known) return known;
    const handle = this.load(name);
    this.handles.set(name, handle);
    handle.catch(() => this.handles.get(name) === handle && this.handles.delete(name));
    return handle;
  }

  private async load(name: ModuleName): Promise<string> {
    const handle = String((await this.remote(moduleSource(name))).objectId);
    if (PICTURE_READERS.includes(name))
      await this.callOn(handle, USE_PICTURES, [{ objectId: await this.handleOf('pictures') }]);
    return handle;
  }

  private async invoke(handle: string, method: string, args: unknown[]): Promise<unknown> {
    const read = new Set<string>();
    for (let round = 1; ; round++) {
      const answers = await this.answersOf(handle, INVOKE, [{ value: method }, { value: JSON.stringify(args) }]);
      const unread = ((answers[1] ?? []) as UnreadPicture[]).filter(({ key }) => !read.has(key));
      for (const { key } of unread) read.add(key);
      await Promise.all(
        unread.map((picture) => (picture.key === CANVASES ? this.offerContexts() : this.readPicture(picture))),
      );
      if (unread.length === 0 || !SEEING.includes(method) || round === MOST_PICTURE_ROUNDS) return answers[0];
    }
  }

  private async readPicture(picture: UnreadPicture): Promise<void> {
    const { readPicture } = await import('./pictures.ts');
    const pictures = this.module('pictures', { once: true });
    const draw = async (url: string): Promise<Reading | null> => {
      const ticket = ++this.lastTicket;
      for (let at = 0; at < url.length; at += PIECE_LENGTH)
        await pictures.draw(ticket, url.slice(at, at + PIECE_LENGTH), at + PIECE_LENGTH >= url.length);
      const drawn = await poll(
        () => pictures.takeDrawn(ticket),
        (seen) => seen !== 'pending',
        { timeoutMs: DRAW_MS, pauseMs: POLL_MS },
      );
      return drawn === 'pending' ? null : drawn;
    };
    const { reading, isFinal } = await readPicture(picture, {
      connection: this.connection,
      requests: this.requests(),
      draw,
    });
    await pictures.learnPicture(picture.key, reading, isFinal);
  }

  /** One at a time, since the engine has one switch for telling of its layers. */
  private offerContexts(): Promise<void> {
    this.offer ??= this.findContexts().finally(() => {
      this.offer = undefined;
    });
    return this.offer;
  }

  /** Hands the page its canvases' layers and contexts, as far as the engine can list them. */
  private async findContexts(): Promise<void> {
    const objectGroup = `contexts-${++this.lastTicket}`;
    const lists: JsonObject[] = [];
    try {
      const { nudge } = this.module('pictures', { once: true });
      const layered = this.frame ? undefined : await layeredCanvases(this.connection, objectGroup, nudge);
      if (layered && !(await this.callOn(await this.handleOf('pictures'), ADOPT_LAYERS, layered))) return;
      for (const name of CONTEXTS) {
        const { objectId } = await this.remote(`window.${name} && ${name}.prototype`, objectGroup);
        const found = objectId && (await this.instancesOf(objectId, objectGroup));
        if (found) lists.push({ objectId: asObject(asObject(found).objects).objectId });
      }
      await this.callOn(await this.handleOf('pictures'), ADOPT_CONTEXTS, lists);
    } finally {
      this.send('Runtime.releaseObjectGroup', { objectGroup }).catch(() => {});
    }
  }

  private async callOn(objectId: string, functionDeclaration: string, args: JsonObject[]): Promise<unknown> {
    return (await this.answersOf(objectId, functionDeclaration, args))[0];
  }

  private async answersOf(objectId: string, functionDeclaration: string, args: JsonObject[]): Promise<unknown[]> {
    const { value } = await this.run('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration,
      arguments: args,
      returnByValue: true,
    });
    return JSON.parse(String(value));
  }

  private async run(method: string, params: JsonObject, { mayLoop = false } = {}): Promise<JsonObject> {
    let reply: JsonObject;
    try {
      reply = await this.send(method, params);
    } catch (error) {
      if (error instanceof TimeoutError && !this.frame) await this.giveUp(mayLoop);
      if (!(error instanceof ProtocolError && PAGE_GONE.test(error.said))) throw error;
      this.handles.clear();
      throw new ReloadedError();
    }
    const result = asObject(reply.result);
    if (!reply.wasThrown && !reply.exceptionDetails) return result;
    if (result.objectId) this.send('Runtime.releaseObject', { objectId: result.objectId }).catch(() => {});
    const thrown = result.description ?? result.value ?? asObject(reply.exceptionDetails).text;
    throw new PageError(`The page threw: ${shorten(String(thrown).replace(/\n\s+at [\s\S]*/, ''), 1000)}`);
  }

  /** A TV that lost power leaves a socket that looks open. A long command, such as a heap snapshot, explains silence. */
  private async giveUp(mayLoop: boolean): Promise<void> {
    const { connection } = this;
    if (connection.isBusy) return;
    const ending = mayLoop ? connection.send('Runtime.terminateExecution', {}, { timeoutMs: 2000 }) : undefined;
    if (!(await ending?.catch(() => undefined))) connection.close('the page stopped answering');
  }
}

function keepReload(error: unknown): ReloadedError {
  if (error instanceof ReloadedError) return error;
  throw error;
}

function withinLimit(result: Evaluated): Evaluated {
  const { value } = result;
  if (Buffer.byteLength(typeof value === 'string' ? value : stringifyJson(value)) > LIMITS.tvValue.max)
    throw new LimitError(LIMITS.tvValue, 'The value', 'Return only the part that you need.');
  return result;
}

function primitiveOf({ type, value, unserializableValue, description }: JsonObject): Evaluated {
  if (type === 'undefined') return { value: null, type };
  // Old engines send NaN and Infinity as null, or as text.
  const isOdd = unserializableValue !== undefined || (type === 'number' && typeof value !== 'number');
  return isOdd ? { value: unserializableValue ?? description ?? value, type: String(type) } : { value: value ?? null };
}
