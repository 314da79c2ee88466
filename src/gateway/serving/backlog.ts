import { MB } from '../../core/limits.ts';

/** With this much that an assistant has not read, notices of progress or logs are dropped. */
export const BACKLOG = 16 * MB;
export const DROPPABLE = /^\{"jsonrpc":"2\.0","method":"notifications\/(progress|message)"/;
