// What a runner and a tv server agree on about the device lock. Loaded at every start.

/** In a call's `_meta`: the case on whose behalf it is made. Such calls pass that case's device lock. */
export const HOLDER = 'qualien-mcp/case';

/** A reservation that is not renewed ends after this long, so a runner that was killed frees the device. */
export const RESERVATION_MS = 30_000;
