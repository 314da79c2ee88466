// What runs in a frame, which may be an advert's. It only reads.
import type { PageModules } from '../api.ts';
import { adoptFramework, wantsFramework } from '../canvas.ts';
import { pictureReader } from '../picture-reader.ts';
import { textReader } from '../texts.ts';

export default {
  ...pictureReader,
  ...textReader,
  wantsObjects: wantsFramework,
  adopt: adoptFramework,
} satisfies PageModules['framed'];
