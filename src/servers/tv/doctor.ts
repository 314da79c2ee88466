// `doctor` checks what each device needs. `doctor --device` tries one out, ability by ability.
import { messageOf } from '../../core/errors.ts';
import type { CheckOptions, Finding } from '../../core/in-process-server.ts';
import { findProgram } from '../../core/processes/environment.ts';
import { quote } from '../../core/text.ts';
import type { App } from './driving/app.ts';
import { awaitBoot } from './driving/boot.ts';
import { launch } from './driving/launch.ts';
import { capture } from './driving/screenshot.ts';
import { videoState } from './driving/video.ts';
import { Walker } from './driving/walk.ts';
import { OPPOSITE } from './keys.ts';
import type { Session } from './session.ts';
import type { Sessions } from './sessions.ts';
import { reachOf } from './tools/devices.ts';

const works = (text: string): Finding => ({ ok: true, text });
const lacks = (text: string): Finding => ({ ok: true, isWarning: true, text });
const fails = (text: string): Finding => ({ ok: false, text });

function command(method: string, otherwise: string): (app: App) => Promise<Finding> {
  return async ({ page }) =>
    (await page.connection.attempt(method)) ? works(`the engine has ${method}`) : lacks(otherwise);
}

/** In this order: a screenshot can hang an engine, so it comes last. */
const ABILITIES: Record<string, (app: App) => Promise<Finding>> = {
  engine: async ({ page }) => works((await page.app.about()).userAgent),
  async boot(app) {
    const boot = await awaitBoot(app);
    if (!boot) return lacks('the app profile has no "bootReady", so launch cannot tell when the app is ready');
    return boot.ok
      ? works(`ready after ${boot.elapsedMs} ms`)
      : fails(`${JSON.stringify(boot.condition)} was not met. Check the app and "bootReady".`);
  },
  async focus(app) {
    const { focus, warning = '' } = await new Walker(app).firstSample();
    return focus ? works(`on ${quote(focus.text)}`) : fails(warning);
  },
  async keys(app) {
    const walker = new Walker(app);
    for (const direction of ['RIGHT', 'DOWN'] as const) {
      const { moved, sample, latencyMs } = await walker.step(direction, await app.sample(), {});
      if (!moved) continue;
      await walker.step(OPPOSITE[direction], sample, {});
      return works(`${direction} moved the focus in ${Math.round(latencyMs)} ms (${app.session.inputMode})`);
    }
    return fails(
      `neither RIGHT nor DOWN moved the focus (${app.session.inputMode}). Check "focus" in the app profile, and "keys".`,
    );
  },
  async evaluate({ page }) {
    const { value } = await page.evaluate('({ then: function (done) { setTimeout(done, 0, 6 * 7); } })');
    return value === 42 ? works('values and promises come back') : fails('a promise gave a wrong value.');
  },
  async console({ page, session }) {
    const mark = `qualien-mcp doctor ${Date.now()}`;
    await page.evaluate(`console.info(${JSON.stringify(mark)})`);
    await page.evaluate('0');
    const isKept = session.collectors.console.messages.entries.some(({ text }) => text === mark);
    return isKept ? works('messages arrive') : lacks('a message did not arrive; the app may have replaced `console`');
  },
  network: command('Network.enable', 'this engine reports no requests'),
  'CPU profile': command('Profiler.enable', 'this engine has no profiler'),
  metrics: command('Performance.getMetrics', 'this engine has no Performance domain, so there is no heap figure'),
  async video(app) {
    const { value } = await app.page.evaluate("typeof document.createElement('video').currentTime");
    const { found, advancing } = await videoState(app, 600);
    if (value !== 'number' && !advancing) return lacks('this engine cannot play <video>');
    return works(
      found
        ? `a player is there, and ${advancing ? 'advances' : 'does not advance'}`
        : 'the engine has <video>; nothing plays now',
    );
  },
  async screenshot(app) {
    const picture = await capture(app, 6000);
    return typeof picture === 'string' ? lacks(picture) : works(`a PNG of ${picture.png.length} bytes`);
  },
};

async function attempt(subject: string, check: () => Promise<Finding>): Promise<Finding> {
  const finding = await check().catch((error: unknown) => fails(messageOf(error)));
  return { ...finding, text: `${subject}: ${finding.text}` };
}

async function checkNeeds(session: Session): Promise<Finding[]> {
  const { id, platform } = session.device;
  const reach = await attempt(id, async () => {
    void session.profile;
    const { status, problem = '' } = await reachOf(session);
    return status ? works(status) : fails(problem);
  });
  const cannotInstall = platform === 'tizen' && !findProgram('tizen');
  return [
    reach,
    ...(cannotInstall ? [lacks(`${id}: install needs "tizen". Put Tizen Studio's tools/ide/bin on PATH.`)] : []),
  ];
}

async function tryOut(session: Session, signal: AbortSignal): Promise<Finding[]> {
  const { id } = session.device;
  const findings = await checkNeeds(session);
  if (findings.some(({ ok }) => !ok)) return findings;
  const launched = await attempt(`${id}: launch`, async () => {
    await launch(session, { relaunch: true, waitBoot: false }, signal);
    return works(session.platform.start ? 'started and attached' : 'attached and reloaded');
  });
  findings.push(launched);
  for (const [name, check] of launched.ok ? Object.entries(ABILITIES) : []) {
    findings.push(await attempt(`${id}: ${name}`, async () => check(await session.app(signal))));
  }
  return findings;
}

export async function examine(sessions: Sessions, { device, signal }: CheckOptions): Promise<Finding[]> {
  if (device === undefined) {
    return (await Promise.all(sessions.list().devices.map(({ id }) => checkNeeds(sessions.get(id))))).flat();
  }
  const session = sessions.get(device);
  return session.exclusively(signal, () => tryOut(session, signal));
}
