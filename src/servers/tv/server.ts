import type { ServerFactory } from '../../core/in-process-server.ts';
import { OnFirstUse } from '../../core/on-first-use.ts';
import { consoleTool } from './tools/console.ts';
import type { TvTool } from './tools/define.ts';
import { devices } from './tools/devices.ts';
import { evaluate } from './tools/evaluate.ts';
import { goto } from './tools/goto.ts';
import { heap } from './tools/heap.ts';
import { install } from './tools/install.ts';
import { launch } from './tools/launch.ts';
import { menu } from './tools/menu.ts';
import { network } from './tools/network.ts';
import { press } from './tools/press.ts';
import { profile } from './tools/profile.ts';
import { record } from './tools/record.ts';
import { screenshot } from './tools/screenshot.ts';
import { sequence } from './tools/sequence.ts';
import { snapshot } from './tools/snapshot.ts';
import { state } from './tools/state.ts';
import { videoState } from './tools/video-state.ts';
import { waitFor } from './tools/wait-for.ts';

const TOOLS: TvTool[] = [
  devices,
  install,
  launch,
  press,
  state,
  snapshot,
  goto,
  menu,
  waitFor,
  screenshot,
  consoleTool,
  videoState,
  evaluate,
  network,
  profile,
  heap,
  sequence,
  record,
];

export const tvServer: ServerFactory = (settings) => {
  const sessions = new OnFirstUse(async () => new (await import('./sessions.ts')).Sessions(settings));
  return {
    tools: TOOLS.map((tool) => tool(() => sessions.get())),
    check: async (options) => (await import('./doctor.ts')).examine(await sessions.get(), options),
    close: async () => (await sessions.ifOpened())?.close(),
  };
};
