import * as z from 'zod';
import { text } from '../../../core/fields.ts';
import { writeOutput } from '../../../core/output-files.ts';
import { RichAnswer } from '../../../core/tool.ts';
import { Redactor } from '../../../secrets/redactor.ts';
import { SECRET_TEXTS } from '../collectors/given-secrets.ts';
import { outputPath } from '../output-path.ts';
import { deviceTool } from './define.ts';

const PNG = { extension: 'png', start: /^\x89PNG/ };

export const screenshot = deviceTool({
  name: 'screenshot',
  description:
    'Saves a PNG of the app and returns it as an image. Some engines give none (ok: false), and video may be black: ' +
    'judge playback with video_state.',
  input: { path: text.optional(), timeoutMs: z.int().min(100).max(120_000).default(6000) },
  effect: 'read',
  paths: { path: 'write' },
  async run(args, { session, app, context }) {
    const path = outputPath(args.path, session.device.id, PNG);
    const { capture } = await import('../driving/screenshot.ts');
    const redactor = new Redactor();
    if (context.redactor) redactor.adopt(context.redactor);
    for (const shown of [context.meta?.[SECRET_TEXTS] ?? []].flat()) redactor.hide(String(shown));
    const picture = await capture(await app(), args.timeoutMs, redactor);
    if (typeof picture === 'string') return { ok: false, warning: picture };
    const { png, warning } = picture;
    writeOutput(path, png);
    const image = { type: 'image', mimeType: 'image/png', data: png.toString('base64') };
    return new RichAnswer({ ok: true, path, bytes: png.length, warning }, [image]);
  },
});
