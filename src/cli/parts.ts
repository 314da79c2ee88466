// The one place that names our own servers and composites.
import { replayCase } from '../../composites/replay-case.ts';
import { status } from '../../composites/status.ts';
import type { GatewayParts } from '../gateway/gateway.ts';

export const PARTS: GatewayParts = {
  servers: {},
  composites: [status, replayCase],
};
