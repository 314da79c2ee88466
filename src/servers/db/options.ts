import * as z from 'zod';

export const DEFAULT_STATEMENT_TIMEOUT_MS = 30_000;
const ONE_DAY_MS = 86_400_000;

export const DATABASE_OPTIONS = {
  statementTimeoutMs: z
    .int()
    .min(1, 'must be at least 1.')
    .max(ONE_DAY_MS, `must be at most ${ONE_DAY_MS}.`)
    .optional()
    .describe(`\`postgres\`, \`mysql\`: stops a statement that runs longer. Default: ${DEFAULT_STATEMENT_TIMEOUT_MS}.`),
};
