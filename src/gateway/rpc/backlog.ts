import { MB } from '../../core/limits.ts';

/** With this much that the other side has not read, whatever can be spared is no longer sent to it. */
export const BACKLOG = 16 * MB;
export const DROPPABLE = /^\{"jsonrpc":"2\.0","method":"notifications\/(progress|message)"/;
