// A case reaches its device only by calls, so one of another gateway works like one of ours.
import type { Gateway } from '../../../cases/surface.ts';
import type { JsonObject } from '../../../core/objects.ts';
import type { CallOptions, ToolResult } from '../../../core/tool.ts';

export interface DeviceAddress {
  /** What the names of its tools start with: `tv__`, or `lab__tv__`. */
  readonly prefix: string;
  /** Undefined for the default device. */
  readonly id: string | undefined;
  /** What stands before the id in a device's name: nothing, or `lab/`. */
  readonly site: string;
}

/** The prefix of this gateway's own tv server. */
export function tvPrefix(rig: Pick<Gateway, 'servers'>): string {
  const servers = rig.servers().filter(({ use }) => use === 'tv');
  return `${(servers.find(({ key }) => key === 'tv') ?? servers[0])?.key ?? 'tv'}__`;
}

export function addressOf(device: string | undefined, rig: Pick<Gateway, 'servers'>): DeviceAddress {
  const [key = '', ...rest] = device?.split('/') ?? [];
  const server = rest.length > 0 ? rig.servers().find((one) => one.key === key) : undefined;
  if (!server) return { prefix: tvPrefix(rig), id: device, site: '' };
  return {
    prefix: server.use === 'tv' ? `${key}__` : `${key}__tv__`,
    id: rest.join('/') || undefined,
    site: `${key}/`,
  };
}

export function callDevice(
  rig: Pick<Gateway, 'call'>,
  { prefix, id }: DeviceAddress,
  tool: string,
  args: JsonObject,
  options?: CallOptions,
): Promise<ToolResult> {
  return rig.call(prefix + tool, id === undefined ? args : { ...args, device: id }, options);
}
