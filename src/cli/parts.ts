// The one place that names our own servers and composites.
import { pageObjectFromUrl } from '../../composites/page-object/tool.ts';
import { status } from '../../composites/status.ts';
import type { GatewayParts } from '../gateway/gateway.ts';

export const PARTS: GatewayParts = {
  servers: {},
  composites: [status, pageObjectFromUrl],
};
