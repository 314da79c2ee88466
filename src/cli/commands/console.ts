import { serveConsole } from '../../console/server.ts';
import { UserError } from '../../core/errors.ts';
import { homeFolder } from '../../core/installation.ts';
import { portIn } from '../../core/network.ts';
import { quote } from '../../core/text.ts';
import { openInBrowser } from '../open-browser.ts';
import { note, print } from '../output.ts';

export async function showConsole({ port = '0', open }: { port?: string; open: boolean }): Promise<number> {
  const wanted = portIn(port);
  if (wanted === undefined) throw new UserError(`--port takes a number from 0 to 65535, not ${quote(port)}.`);
  const stopped = new Promise<number>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve(0));
  });
  const url = await serveConsole(wanted);
  print(url.href);
  note(`The console shows ${homeFolder()}, to anyone on this machine who has that address. Ctrl-C stops it.`);
  if (open && process.stdout.isTTY) openInBrowser(url);
  return stopped;
}
