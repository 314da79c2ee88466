// Where a page comes from. What we start for it is stopped again, however the work ends.
import { get as httpGet } from 'node:http';
import { get as httpsGet } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { UserError } from '../../../../core/errors.ts';
import { statOf } from '../../../../core/files.ts';
import { homeFolder } from '../../../../core/installation.ts';
import { withFileLock } from '../../../../core/lock.ts';
import { showUrl } from '../../../../core/network.ts';
import { Child } from '../../../../core/processes/child.ts';
import { quote } from '../../../../core/text.ts';
import { sleep } from '../../../../core/waiting.ts';
import type { Source } from '../config/fields.ts';
import { commandOf } from '../program.ts';
import { inProject } from '../project-files.ts';
import { SetupError, type Stage } from '../stage.ts';
import { withStaticServer } from './static-server.ts';

type CommandSource = Extract<Source, { type: 'command' }>;
type Use<Value> = (url: string) => Promise<Value>;

const POLL_MS = 100;
const CONNECT_MS = 3000;

const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === 'https:' ? 443 : 80));

/** A browser tries both addresses of localhost, whatever the system's resolver says. */
const hostsOf = ({ hostname }: URL): string[] =>
  hostname === 'localhost' ? ['127.0.0.1', '::1'] : [hostname.replace(/[[\]]/g, '')];

async function isTaken(url: URL): Promise<boolean> {
  const tryHost = (host: string): Promise<boolean> =>
    new Promise((resolve) => {
      const socket = connect({ host, port: portOf(url), timeout: CONNECT_MS });
      const end = (answer: boolean) => (): void => {
        socket.destroy();
        resolve(answer);
      };
      socket.on('connect', end(true)).on('timeout', end(true)).on('error', end(false));
    });
  return (await Promise.all(hostsOf(url).map(tryHost))).includes(true);
}

function statusOf(url: URL, signal: AbortSignal): Promise<number | undefined> {
  const get = url.protocol === 'https:' ? httpsGet : httpGet;
  // A development server's certificate is its own, and some answer only those who ask for HTML.
  const options = { agent: false, rejectUnauthorized: false, signal, headers: { accept: 'text/html,*/*' } };
  return new Promise((resolve) => {
    get(url, options, (response) => {
      resolve(response.statusCode);
      response.destroy();
    }).on('error', () => resolve(undefined));
  });
}

async function withStarted<Value>(source: CommandSource, stage: Stage, use: Use<Value>): Promise<Value> {
  const url = new URL(source.readyUrl);
  if (await isTaken(url)) {
    throw new SetupError(
      `Another process already listens at ${url.origin}, and may serve old code. Stop it, or give the source another port.`,
    );
  }
  const command = commandOf(source, source.args ?? [], stage);
  const child = new Child(command);
  child.stdout.resume();
  let ending: string | undefined;
  void child.exited.then(({ text }) => (ending = text));
  const failure = (what: string): UserError =>
    new (what.startsWith('could not start') ? SetupError : UserError)(
      `Its server ${quote(command.command)} ${what}.\n${child.lastStderr()}`.trim(),
    );
  try {
    const { serviceTimeoutMs } = stage.rules.limits;
    const late = AbortSignal.timeout(serviceTimeoutMs);
    const patience = AbortSignal.any([late, stage.signal]);
    // A page behind a login answers 401 or 403 when it is ready.
    for (let status: number | undefined; !status || status > 403; ) {
      await sleep(POLL_MS, stage.signal);
      status = (await statusOf(url, patience)) ?? status;
      if (ending) throw failure(ending);
      if (!late.aborted) continue;
      const seen = status ? `answers HTTP ${status}` : 'gives no answer';
      throw failure(`was not ready within ${serviceTimeoutMs} ms: ${showUrl(url)} ${seen}`);
    }
    const value = await use(`${url.origin}/`);
    // Then the pages may have come from a process that took its port.
    if (ending) throw failure(`${ending} while its pages were captured`);
    return value;
  } finally {
    await child.stop();
  }
}

/** `use` gets the address of a page that names no route. */
export async function withSource<Value>(source: Source, stage: Stage, use: Use<Value>): Promise<Value> {
  if (source.type === 'existing') return use(source.url);
  if (source.type === 'static') {
    const root = inProject(stage.project, source.root);
    if (!statOf(root)?.isDirectory()) throw new UserError(`Its root ${quote(source.root)} is not a folder.`);
    return withStaticServer(root, source.port, use);
  }
  // Two projects often name the same port.
  const port = portOf(new URL(source.readyUrl));
  const busy = `Another verification keeps using port ${port}.`;
  const wait = { timeoutMs: stage.rules.limits.roundTimeoutMs, busy, signal: stage.signal };
  return withFileLock(join(homeFolder(), 'locks', `port-${port}`), wait, () => withStarted(source, stage, use));
}
