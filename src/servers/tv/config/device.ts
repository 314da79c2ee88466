import * as z from 'zod';
import { annotated } from './annotated.ts';

const word = z.string().min(1, 'must not be empty.');
// A port from a variable is text.
const port = z.preprocess(
  (given) => (typeof given === 'string' && /^\d+$/.test(given) ? Number(given) : given),
  z.int().min(1, 'must be a port, 1 to 65535.').max(65535, 'must be a port, 1 to 65535.'),
);
// These reach a command line, and `appId` a shell on the TV.
const name = z.string().regex(/^\w[\w.#:@-]*$/, 'may hold only letters, digits and . _ - # : @');
const host = z
  .string()
  .regex(
    /^(\w[\w.-]*|[\da-f:]*:[\da-f:]*:[\da-f:.]*)$/i,
    'must be a bare address or host name, with no port or http://.',
  );

const NEEDED = { tizen: ['host', 'appId'], webos: ['appId'], vidaa: ['host'], pc: ['url'], cdp: [] } as const;

/** Built when a device is read, since every start loads this file. */
export const deviceSchema = z.lazy(() =>
  annotated({
    id: word.describe('The name that calls use.'),
    platform: z.enum(['tizen', 'webos', 'vidaa', 'pc', 'cdp']).describe('`cdp` is any inspector that already listens.'),
    app: z
      .union([word, z.record(z.string(), z.unknown())], 'expected an id, a path or an object.')
      .optional()
      .describe('App profile: an id (`apps/<id>.json` beside this file), a path, or the profile itself.'),
    name: z.string().optional().describe('A label.'),
    engine: z.string().optional().describe('A label.'),
    appId: name.optional().describe('tizen, webos: id of the installed app.'),
    host: host.optional().describe('Address of the TV. webos: only for the network remote.'),
    port: port.optional().describe('vidaa, cdp: inspector port. VIDAA without one: 9222 to 9230 are tried.'),
    wsUrl: z
      .string()
      .regex(/^wss?:\/\/\S+$/, 'must start with ws://.')
      .optional()
      .describe("cdp: a page's socket, for an inspector with no page list."),
    sdbPort: port.optional().describe('tizen: 26101 by default.'),
    remotePort: port.optional().describe("tizen, webos: the network remote's secure port. Default: 8002, 3001."),
    cliTarget: word.optional().describe('tizen: the name to install to. Default: the TV is addressed by its serial.'),
    localPort: port.optional().describe('tizen: local end of the forward. Default: a free port.'),
    device: name.optional().describe('webos: the name known to ares. Default: its default device.'),
    url: z
      .string()
      .regex(/^(https?|file):\/\/\S/i, 'must start with http://, https:// or file://.')
      .optional()
      .describe("pc: the app's address. vidaa, cdp: picks among several pages."),
    keys: z.record(z.string(), z.int().min(0)).optional().describe("Key codes by name, over the platform's."),
    chromePath: word.optional().describe('pc: the browser. Default: `TV_DEBUG_CHROME`, else the installed one.'),
    chromeArgs: z.array(z.string()).optional().describe('pc: more arguments for the browser.'),
    profileDir: word.optional().describe('pc: a browser profile to keep. Default: a throwaway one.'),
    headless: z.boolean().optional().describe('pc: default true where there is no display.'),
    webSecurity: z
      .boolean()
      .optional()
      .describe('pc: when false, the app may read any origin and file, as a packaged TV app can.'),
    inputMode: z
      .enum(['trusted', 'synthetic', 'remote'])
      .optional()
      .describe(
        'Keys from the engine (default on pc), made in the page (default elsewhere), or from the network remote.',
      ),
  }).superRefine((device, context) => {
    if (device.inputMode === 'remote' && !(/^(tizen|webos)$/.test(device.platform) && device.host))
      context.addIssue({
        code: 'custom',
        path: ['inputMode'],
        message: '"remote" needs a tizen or webos device with "host".',
      });
    const needed = device.platform === 'cdp' && !device.wsUrl ? (['port'] as const) : NEEDED[device.platform];
    for (const field of needed.filter((one) => device[one] === undefined)) {
      const other = device.platform === 'cdp' ? ', or "wsUrl"' : '';
      context.addIssue({ code: 'custom', path: [], message: `a ${device.platform} device needs "${field}"${other}.` });
    }
  }),
);

/** `folder` is where its relative paths count from. */
export type Device = z.output<typeof deviceSchema> & { folder: string; configFolder?: string | undefined };
