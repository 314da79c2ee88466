import { readFileSync } from 'node:fs';
import { js } from '../../../cases/export/code.ts';
import type { Exporter } from '../../../cases/export/exporter.ts';
import { everyStep } from '../../../cases/plan.ts';
import type { PlannedCall } from '../../../cases/surface.ts';
import type { CaseSettings } from '../../../core/case-settings.ts';
import { UserError } from '../../../core/errors.ts';
import { builtFile } from '../../../core/installation.ts';
import { asObject } from '../../../core/objects.ts';
import { isPlaywright } from '../cases/playwright.ts';
import type { BrowserOptions } from '../options.ts';
import { toPlaywright } from './steps.ts';

const BUILT = ['index.ts', 'runtime.js', 'runtime.d.ts'];

const covers = ({ info }: PlannedCall): boolean => info.use === 'web';

/** A password in an address must not end up in a file that is committed. */
function withoutUser(address: string | undefined): string | undefined {
  const url = URL.parse(address ?? '');
  return url?.password ? url.origin + url.pathname : address;
}

export function webExporter(browser: BrowserOptions, { baseUrl, allow }: CaseSettings): Exporter {
  const settings = js({ baseUrl: withoutUser(baseUrl), allow, browser });
  return {
    covers,
    toPlaywright,
    optionsOf(plan) {
      const calls = everyStep(plan).filter((step) => step.kind === 'call');
      const own = calls.filter(covers);
      const shared = calls.find(({ info }) => isPlaywright(info));
      if (shared && (plan.login || own.length > 0))
        throw new UserError(
          `This case cannot be exported: ${shared.tool} would act in another browser than its other steps or its login. Write its calls as browser steps.`,
        );
      return {
        appURL: baseUrl === undefined ? withoutUser(plan.baseUrl) : undefined,
        // A service worker's requests would pass the stubs by.
        serviceWorkers: own.some(({ info }) => info.name === 'stub') ? 'block' : undefined,
        readsBodies: own.some(({ args }) => 'bodyContains' in asObject(args.request)) || undefined,
      };
    },
    supportFiles: () => ({
      ...Object.fromEntries(BUILT.map((name) => [name, readFileSync(builtFile(`support/${name}`), 'utf8')])),
      'settings.ts': `import type { Settings } from './runtime.js';\n\n/** From the gateway's config. Playwright's own \`use\` options win over these. */\nexport const settings: Settings = ${settings};\n`,
    }),
  };
}
