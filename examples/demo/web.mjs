import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import installChromium from '../../test/programs/chromium.mjs';
import { notes } from '../notes/server.mjs';

const CASE = 'cases/add-a-note.case.yaml';

export default async function (stage) {
  await installChromium();
  const flags = [];
  const origin = await stage.serve(notes(flags));
  stage.write('qualien-mcp.config.json', '{}');
  await stage.startGateway();
  const quietly = (name, args) => stage.call(name, args, { isQuiet: true });

  stage.step('Record the assistant as it adds a note. Nobody writes a check');
  await quietly('qe__record_case', { action: 'start' });
  await quietly('playwright__browser_navigate', { url: origin });
  const snapshot = await quietly('playwright__browser_snapshot', {});
  const [field, button] = [...snapshot.matchAll(/(?:textbox|button).*\[ref=(\w+)\]/g)].map(([, ref]) => ref);
  await quietly('playwright__browser_type', { target: field, text: 'Buy milk' });
  await quietly('playwright__browser_click', { target: button });
  await quietly('qe__record_case', { action: 'stop', title: 'Add a note' });
  await quietly('qe__record_case', { action: 'write', path: CASE });
  await stage.stopGateway();
  stage.show(readFileSync(join(stage.project, CASE), 'utf8'));

  stage.step('Prove it: break its requests one at a time, and see that it notices each');
  assert.equal(await stage.cli(['prove', CASE]), 0);

  stage.step('The case is red on a build that stores nothing');
  flags.push('--forgetful');
  assert.equal(await stage.cli(['run', CASE]), 1);

  stage.step('The button gets another name. Repair finds it, and the case replays green');
  flags.splice(0, 1, '--renamed');
  assert.equal(await stage.cli(['repair', CASE, '--write']), 0);
  assert.equal(await stage.cli(['run', CASE]), 0);
}
