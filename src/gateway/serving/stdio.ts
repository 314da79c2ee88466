import { LIMITS } from '../../core/limits.ts';
import { sleep } from '../../core/waiting.ts';
import type { Gateway } from '../gateway.ts';
import { BACKLOG, DROPPABLE } from '../rpc/backlog.ts';
import { lineSplitter, lineWriter } from '../rpc/lines.ts';
import { Session } from './session.ts';

/** After stdin closes, as when requests are piped in, quick ones are still answered. */
const LAST_ANSWERS_MS = 800;

/** Serves one assistant on stdin and stdout. Resolves when it has gone. */
export async function serveStdio(gateway: Gateway): Promise<void> {
  const { stdin, stdout } = process;
  const writeLine = lineWriter(stdout);
  const session = new Session(gateway, (text) => {
    const isBackedUp = stdout.writableLength > BACKLOG;
    if (isBackedUp && DROPPABLE.test(text)) return;
    writeLine(text);
    if (!isBackedUp || gateway.backlog) return;
    // There is only this assistant, so servers can wait until it has caught up. Their deadlines wait too.
    stdin.pause();
    gateway.backlog = new Promise((resolve) => {
      stdout.once('drain', () => {
        gateway.backlog = undefined;
        stdin.resume();
        resolve();
      });
    });
  });
  gateway.soleClient = session;
  const feed = lineSplitter(LIMITS.message.max, {
    onLine: (line) => /\S/.test(line) && session.peer.receive(line.trimStart()),
    onOversized: (edges) => session.peer.receiveOversized(edges),
  });
  stdin.on('data', feed);

  await new Promise((resolve) => {
    stdin.on('end', resolve).on('error', resolve);
    stdout.on('error', resolve);
  });
  feed(Buffer.from('\n'));
  const giveUpAt = Date.now() + LAST_ANSWERS_MS;
  while ((session.isAnswering || stdout.writableLength > 0) && stdout.writable && Date.now() < giveUpAt)
    await sleep(10);
  session.close();
}
