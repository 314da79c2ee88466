// `goto` with no direction, to 100 seeded targets on real frameworks. What the app reports as opened is the judge.
// TV_APPS, such as "enact,blits", picks among them, and TV_SEED gives other targets.
import { TITLES } from '../test/tv/support/apps.mjs';
import { reportRatio, seededRandom } from './support/measure.mjs';
import { startApps } from './support/tv-apps.mjs';

const apps = process.env.TV_APPS?.split(',') ?? ['enact', 'native', 'blits', 'shaka'];
const seed = Number(process.env.TV_SEED ?? 18);
let random;
const pick = (list) => list[Math.floor(random() * list.length)];
const { site, call, close } = await startApps();
const results = [];
let worst = { ours: 1, baseline: 1 };

/** The fewest presses to the film at an index, for a walk that is about to be made. */
const MODELS = {
  // A grid of five columns. BACK returns to the tab beside it, and RIGHT from there to the last film.
  enact() {
    let last = 0;
    return (at) => {
      const presses = 1 + Math.abs(Math.floor(at / 5) - Math.floor(last / 5)) + Math.abs((at % 5) - (last % 5));
      last = at;
      return presses;
    };
  },
  // Rails of twenty, each of which remembers its place.
  rails() {
    const columns = Array(6).fill(0);
    let row = 0;
    return (at) => {
      const [toRow, toColumn] = [Math.floor(at / 20), at % 20];
      const presses = Math.abs(toRow - row) + Math.abs(toColumn - columns[toRow]);
      [row, columns[toRow]] = [toRow, toColumn];
      return presses;
    };
  },
};

async function reach(device, text, event, fewest) {
  site.events = [];
  const { ok, presses, warning } = await call('goto', { device, text, select: true });
  if (ok && event.open) await call('wait_for', { device, focusText: 'Play' });
  for (let left = 50; ok && left > 0 && site.events.length === 0; left--) await new Promise((go) => setTimeout(go, 50));
  results.push(JSON.stringify(site.events) === JSON.stringify([event]));
  if (!results.at(-1)) console.log(`  MISSED ${device} ${text}: ${warning} ${JSON.stringify(site.events)}`);
  if (fewest > 0 && presses / fewest > worst.ours / worst.baseline) worst = { ours: presses, baseline: fewest };
  if (!ok || !event.open) return;
  await call('press', { device, key: 'BACK' });
  await call('wait_for', { device, textGone: 'Rent', stableMs: 300 });
}

try {
  for (const device of apps.filter((app) => app !== 'shaka')) {
    random = seededRandom(seed + device.length);
    await call('launch', { device });
    const fewest = (MODELS[device] ?? MODELS.rails)();
    for (let count = 0; count < 15; count++) {
      await call('wait_for', { device, text: 'Amber', timeoutMs: 3000 });
      let text;
      do text = pick(TITLES);
      while (!(await call('wait_for', { device, text, exact: true, timeoutMs: 0 })).ok);
      await reach(device, text, { open: text }, fewest(TITLES.indexOf(text)));
    }
    for (const text of Array.from({ length: 15 }, () => pick(TITLES))) await reach(device, text, { open: text });
    for (let count = 0; device === 'enact' && count < 6; count++) {
      const channel = 1 + Math.floor(random() * 40);
      await reach(device, `Channel ${channel}`, { channel });
    }
    await call('lifecycle', { device, action: 'close' });
  }
  random = seededRandom(seed);
  for (let count = 0; apps.includes('shaka') && count < 4; count++) {
    const [text, language] = pick(Object.entries({ English: 'en', French: 'fr', Spanish: 'es' }));
    await call('goto', { device: 'shaka', text: 'Audio', select: true });
    await reach('shaka', text, { language });
  }
} finally {
  await close();
}
console.log(`  reached and selected: ${results.filter(Boolean).length} of ${results.length}`);
if (results.includes(false)) process.exitCode = 1;
reportRatio('presses to a target on screen against the fewest, at worst', { ...worst, unit: 'presses', target: 2 });
