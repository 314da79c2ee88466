import * as z from 'zod';
import type { ServerSettings } from '../../core/in-process-server.ts';
import { resolveWritten } from '../../core/paths.ts';
import { deviceSchema } from './config/device.ts';

export const TV_OPTIONS = {
  devices: z.array(deviceSchema).optional().describe('`tv`: the TVs and browsers to drive.'),
  defaultDevice: z.string().optional().describe('`tv`: the device of a call that names none. Default: the first.'),
  devicesFile: z.string().min(1).optional().describe('`tv`: a file with `devices` and `defaultDevice`.'),
};

export function devicesFileOf({ options, env }: Pick<ServerSettings, 'options' | 'env'>): string | undefined {
  const { devices, devicesFile } = options;
  if (devicesFile) return resolveWritten(devicesFile.folder, String(devicesFile.value));
  return devices ? undefined : env.TV_DEBUG_CONFIG;
}
