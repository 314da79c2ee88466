// The configured devices, from the config or from a file that is read again when it changes.
import { dirname } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../../core/errors.ts';
import { stampOf } from '../../../core/files.ts';
import type { ServerSettings } from '../../../core/in-process-server.ts';
import { JsonDocument } from '../../../core/json-document.ts';
import { LIMITS } from '../../../core/limits.ts';
import { didYouMean, quote } from '../../../core/text.ts';
import { readTextFile } from '../../../core/text-file.ts';
import { devicesFileOf } from '../options.ts';
import { annotated } from './annotated.ts';
import { type Device, deviceSchema } from './device.ts';

const fileSchema = annotated({ defaultDevice: z.string().optional(), devices: z.array(deviceSchema) });

export interface DeviceList {
  devices: Device[];
  defaultDevice: string;
  file: string | undefined;
}

const files = new Map<string, { stamp: string; document: JsonDocument }>();

/** A JSON file that a person wrote, as it is now. */
export function currentDocument(path: string): JsonDocument {
  const stamp = stampOf(path);
  const known = files.get(path);
  if (known?.stamp === stamp) return known.document;
  const document = new JsonDocument(readTextFile(path, LIMITS.configFile), path);
  files.set(path, { stamp, document });
  return document;
}

function refuseDuplicates(devices: Device[], source: string): void {
  for (const field of ['id', 'localPort'] as const) {
    const owners = new Map<unknown, string>();
    for (const { id, [field]: value } of devices) {
      const owner = owners.get(value);
      if (value !== undefined && owner !== undefined) {
        const clash = field === 'id' ? `id ${quote(id)}` : `localPort ${value} (${quote(owner)} and ${quote(id)})`;
        throw new UserError(`${source}: duplicate ${clash}. Give each device its own.`);
      }
      owners.set(value, id);
    }
  }
}

export function readDevices(settings: ServerSettings): DeviceList {
  const { key, options, project } = settings;
  const { devices: inline, devicesFile } = options;
  const file = devicesFileOf(settings);
  const inFile = file === undefined ? undefined : currentDocument(file).read(fileSchema);
  const devices = [
    ...((inline?.value ?? []) as Device[]).map((device) => ({ ...device, folder: inline?.folder ?? '' })),
    ...(inFile?.devices ?? []).map((device) => ({
      ...device,
      folder: dirname(file ?? ''),
      configFolder: devicesFile?.folder ?? project,
    })),
  ];
  const source = file ?? `servers.${key}`;
  const [first] = devices;
  if (!first) {
    throw new UserError(
      `No device is configured in ${source}. Add one, such as "devices": [{"id": "chrome", "platform": "pc", "url": ` +
        `"http://localhost:8080"}], or name a file in servers.${key}.devicesFile or TV_DEBUG_CONFIG.`,
    );
  }
  refuseDuplicates(devices, source);
  const defaultDevice = String(options.defaultDevice?.value ?? inFile?.defaultDevice ?? first.id);
  if (!devices.some(({ id }) => id === defaultDevice)) {
    throw new UserError(`${source}: defaultDevice ${noSuchDevice(defaultDevice, devices)}`);
  }
  return { devices, defaultDevice, file };
}

export function noSuchDevice(id: string, devices: Device[]): string {
  const ids = devices.map((device) => device.id);
  return `${quote(id)} is not a device.${didYouMean(id, ids)} Devices: ${ids.join(', ')}.`;
}
