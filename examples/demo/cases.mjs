import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../../scripts/shared.mjs';
import installChromium from '../../test/programs/chromium.mjs';
import { lanternWithDatabase } from '../cases/backend.mjs';
import { connectRemote, portOf, tourLantern } from '../tv-app/remote.mjs';
import { OUT } from './stage.mjs';

export default async function (stage) {
  const backend = await lanternWithDatabase();
  stage.onClose(backend.close);
  const origin = await stage.serve(backend.handler);
  const chromePath = await installChromium();
  const app = join(ROOT, 'examples', 'tv-app', 'apps', 'lantern.json');
  const pc = (id, query, more) => ({ id, platform: 'pc', url: `${origin}/${query}`, app, chromePath, ...more });
  const profileDir = join(stage.top, 'chrome');
  const devices = [
    pc('living-room', '', { profileDir }),
    pc('faulty-build', '?bug=wrong-film', { inputMode: 'synthetic' }),
  ];
  const off = { enabled: false };
  const servers = {
    playwright: off,
    filesystem: off,
    tv: { devices },
    postgres: { env: { DATABASE_URI: backend.databaseUri } },
  };
  stage.write('qualien-mcp.config.json', JSON.stringify({ servers }));
  await stage.startGateway();

  stage.step('Record a walk with the remote, which a second inspector client plays');
  await stage.call('tv__record', { action: 'start', assert: 'rich' });
  const remote = await connectRemote(portOf(profileDir));
  await tourLantern(remote).finally(remote.close);
  const { markdown } = JSON.parse(
    await stage.call('tv__record', { action: 'stop', title: 'Add a film to My List' }, { isQuiet: true }),
  );
  console.log(markdown.replace(/^/gm, '   '));
  assert(JSON.parse(await stage.call('tv__record', { action: 'write' })).written);
  await stage.stopGateway();

  stage.step('Replay it from the shell, with the example case that checks the TV, the API and the database');
  const example = readFileSync(join(ROOT, 'examples', 'cases', 'play-is-counted.case.json'), 'utf8');
  stage.write('cases/play-is-counted.case.json', example);
  const run = (out, ...args) =>
    stage.cli(['run', ...args, '--reporter', 'text,html', '--out', join(OUT, out)], { LANTERN_URL: origin });
  assert.equal(await run('green'), 0);

  stage.step('On a build that counts the wrong film, the example case goes red at the database');
  assert.equal(await run('red', '--tag', 'smoke', '--device', 'faulty-build'), 1);
  for (const out of ['green', 'red'])
    console.log(`\nThe ${out} HTML report: ${pathToFileURL(join(OUT, out, 'report.html'))}`);
}
