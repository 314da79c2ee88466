// A case reaches its device only by calls, so one of another gateway works like one of ours.
import { randomUUID } from 'node:crypto';
import { messageOf, UserError } from '../core/errors.ts';
import type { JsonObject } from '../core/objects.ts';
import { quote } from '../core/text.ts';
import type { CallOptions, ToolResult } from '../core/tool.ts';
import { HOLDER, RESERVATION_MS } from './holder.ts';
import { answerOf, type Rig } from './rig.ts';

const RELEASE_MS = 5000;

export interface DeviceAddress {
  /** What the names of its tools start with: `tv__`, or `lab__tv__`. */
  readonly prefix: string;
  /** Undefined for the default device. */
  readonly id: string | undefined;
  /** What stands before the id in a device's name: nothing, or `lab/`. */
  readonly site: string;
}

/** The prefix of this gateway's own tv server. */
export function tvPrefix(rig: Pick<Rig, 'status'>): string {
  const servers = rig.status().servers.filter(({ use }) => use === 'tv');
  return `${(servers.find(({ key }) => key === 'tv') ?? servers[0])?.key ?? 'tv'}__`;
}

export function addressOf(device: string | undefined, rig: Pick<Rig, 'status'>, ownPrefix?: string): DeviceAddress {
  const [key = '', ...rest] = device?.split('/') ?? [];
  const server = rest.length > 0 ? rig.status().servers.find((one) => one.key === key) : undefined;
  if (!server) return { prefix: ownPrefix ?? tvPrefix(rig), id: device, site: '' };
  return {
    prefix: server.use === 'tv' ? `${key}__` : `${key}__tv__`,
    id: rest.join('/') || undefined,
    site: `${key}/`,
  };
}

export function callDevice(
  rig: Pick<Rig, 'call'>,
  { prefix, id }: DeviceAddress,
  tool: string,
  args: JsonObject,
  options?: CallOptions,
): Promise<ToolResult> {
  return rig.call(prefix + tool, id === undefined ? args : { ...args, device: id }, options);
}

export interface Reservation {
  /** Why the device may not have been ours all the time. */
  lost: string | undefined;
  release(): Promise<void>;
}

/** The `_meta` for all calls of one case. A case inside a case shares the outer one's. */
export function holderMeta(rig: Rig): JsonObject {
  return { [HOLDER]: rig.meta?.[HOLDER] ?? randomUUID() };
}

/** Waits for the device's lock, and keeps it until `release`. */
export async function reserve(rig: Rig, device: DeviceAddress, meta: JsonObject): Promise<Reservation> {
  const ask = async (mode: string, signal: AbortSignal): Promise<JsonObject> =>
    answerOf(await callDevice(rig, device, 'sequence', { steps: [], mode }, { meta, signal }));
  if ((await ask('reserve', rig.signal)).isNew !== true) return { lost: undefined, release: async () => {} };

  const noteLoss = (error: unknown): void => {
    reservation.lost ??= `The lock on ${quote(device.id ?? 'the device')} was lost during the case: ${messageOf(error)}`;
  };
  const keep = async (mode: string): Promise<void> => {
    const { wasHeld } = await ask(mode, AbortSignal.timeout(mode === 'release' ? RELEASE_MS : RESERVATION_MS));
    if (wasHeld !== true) throw new UserError('its gateway restarted, or heard nothing from us for too long.');
  };
  const renewal = setInterval(() => keep('renew').catch(noteLoss), RESERVATION_MS / 3);
  const reservation: Reservation = {
    lost: undefined,
    async release() {
      clearInterval(renewal);
      await keep('release').catch(noteLoss);
    },
  };
  return reservation;
}
