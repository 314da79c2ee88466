import type { PageModules } from '../api.ts';
import { adoptFramework, wantsFramework } from '../canvas.ts';
import { madeImages, stored, writing } from '../writing.ts';

export default {
  read: writing,
  madeImages,
  stored,
  wantsObjects: wantsFramework,
  adopt: adoptFramework,
} satisfies PageModules['writing'];
