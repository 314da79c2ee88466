import { UserError } from '../../core/errors.ts';
import type { ServerSettings } from '../../core/in-process-server.ts';
import { log } from '../../core/log.ts';
import { omit } from '../../core/objects.ts';
import type { Device } from './config/device.ts';
import { type DeviceList, noSuchDevice, readDevices } from './config/devices.ts';
import { Session } from './session.ts';

/** A change to these keeps the app running. */
const settingsOf = (device: Device): string => JSON.stringify(omit(device, 'name', 'engine', 'app', 'keys', 'note'));

/** The session of each configured device. */
export class Sessions {
  private readonly open = new Map<string, Session>();

  constructor(readonly settings: ServerSettings) {}

  /** Reads the devices anew, and ends the sessions of those that changed or went. */
  list(): DeviceList {
    const list = readDevices(this.settings);
    for (const [id, session] of this.open) {
      const device = list.devices.find((one) => one.id === id);
      if (device && settingsOf(device) === settingsOf(session.device)) {
        session.device = device;
        continue;
      }
      this.open.delete(id);
      session.close().catch(log.bug);
    }
    return list;
  }

  /** Of the default device if `id` is undefined. */
  get(id: string | undefined): Session {
    const { devices, defaultDevice } = this.list();
    const device = devices.find((one) => one.id === (id ?? defaultDevice));
    if (!device) throw new UserError(noSuchDevice(id ?? defaultDevice, devices));
    const session = this.open.get(device.id) ?? new Session(device, this.settings.env);
    this.open.set(device.id, session);
    return session;
  }

  async close(): Promise<void> {
    await Promise.all([...this.open.values()].map((session) => session.close()));
  }
}
