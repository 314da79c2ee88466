import { messageOf } from '../../../core/errors.ts';
import type { DeviceCall } from './define.ts';

/** Lets events that are on their way arrive. What was collected stays readable when the app is gone. */
export async function catchUp({ session, app }: DeviceCall): Promise<string | undefined> {
  if (!session.hasConnected) await app();
  try {
    const { connection } = session.livePage ?? (await session.attach());
    await connection.send('Runtime.evaluate', { expression: '0' }, { timeoutMs: 2000 });
    return undefined;
  } catch (error) {
    return `Later entries may be missing. ${messageOf(error)}`;
  }
}
