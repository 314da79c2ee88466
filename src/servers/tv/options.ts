import * as z from 'zod';
import { deviceSchema } from './config/device.ts';

export const TV_OPTIONS = {
  devices: z.array(deviceSchema).optional().describe('`tv`: the TVs and browsers to drive.'),
  defaultDevice: z.string().optional().describe('`tv`: the device of a call that names none. Default: the first.'),
  devicesFile: z.string().min(1).optional().describe('`tv`: a file with `devices` and `defaultDevice`.'),
};
