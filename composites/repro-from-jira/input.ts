import * as z from 'zod';

export const input = z.strictObject({
  issue: z.string().max(2000).describe('A key such as SHOP-42, or its address.'),
  baseUrl: z
    .string()
    .max(2000)
    .optional()
    .describe('Where the web app runs. No step opens an address outside it, but a click may.'),
  login: z.string().min(1).max(200).optional().describe('Starts as cases/<login>.login.yaml ends.'),
  device: z.string().min(1).optional().describe('The TV, for steps with a remote.'),
  run: z.boolean().default(false).describe('Plays the grounded steps, and returns what happened.'),
});

export type ReproArguments = z.output<typeof input>;
