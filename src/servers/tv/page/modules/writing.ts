import type { PageModules } from '../api.ts';
import { adoptFramework, wantsFramework } from '../canvas.ts';
import { writing } from '../writing.ts';

export default { read: writing, wantsObjects: wantsFramework, adopt: adoptFramework } satisfies PageModules['writing'];
