import { environmentMatching, safeEnvironment } from '../../../core/processes/environment.ts';
import type { Device } from '../config/device.ts';
import { hostedPlatform } from './hosted.ts';
import { PcPlatform } from './pc.ts';
import type { Environment, Platform } from './platform.ts';
import { TizenPlatform } from './tizen.ts';
import { WebosPlatform } from './webos.ts';

export function platformOf(device: Device, configured: Environment): Platform {
  const env = {
    ...safeEnvironment(),
    ...environmentMatching(/^(JAVA_HOME|(TIZEN|SDB|ARES|WEBOS)_\w+)$/),
    ...configured,
  };
  if (device.platform === 'pc') return new PcPlatform(device, env);
  if (device.platform === 'tizen') return new TizenPlatform(device, env);
  if (device.platform === 'webos') return new WebosPlatform(device, env);
  return hostedPlatform(device);
}
