// The config fields of the tasks server, and the parts that its other schemas share.
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { describeLimit, type Limit } from '../../core/limits.ts';
import { LONGEST_WAIT_MS } from '../../core/waiting.ts';

export const pastLimit = (limit: Limit, cure: string): string =>
  `is past the limit on ${limit.name} (${describeLimit(limit)}). ${cure}`;

export const word = z.string().min(1, 'must not be empty.');
export const milliseconds = z.int().min(1, 'must be at least 1.').max(LONGEST_WAIT_MS);
export const absoluteProjectPath = z
  .string()
  .refine(isAbsolute, 'must be an absolute path.')
  .describe("The project's absolute path.");
const words = z.array(z.string());

/** The arguments of `run_task` that mean something only to an agent. */
export const AGENT_OPTIONS = [
  'model',
  'reasoningLevel',
  'mode',
  'modelSource',
  'designSystem',
  'designDirection',
  'contextWindow',
  'allowCreateProject',
] as const;

const guiSchema = () =>
  z.strictObject({
    exePath: word.optional().describe('The app. It is started unless `cdpPort` already answers.'),
    exeArgs: words.optional(),
    cdpPort: z.int().min(1).max(65_535).optional().describe('Its DevTools port on loopback.'),
    userDataDir: word.optional().describe('Passed as `--user-data-dir`.'),
    windowMode: z.string().optional().describe('Accepted from tianshu-mcp profiles, and not used.'),
    selectors: z.strictObject({
      input: word.describe('Where the prompt is typed.'),
      send: word.optional().describe('Default: the Enter key.'),
      running: word.optional().describe('Visible only while the agent works. Default: `stop`.'),
      stop: word.optional().describe('Clicked to cancel.'),
      dialog: word.optional().describe('A question to the user.'),
      reply: word.optional().describe("The agent's messages."),
      login: word.optional().describe('Visible when the app needs a login.'),
      newChat: word.optional().describe("Clicked before a task's first prompt."),
    }),
    pollIntervalMs: milliseconds.optional().describe('Default: 250.'),
    stableRounds: z.int().min(1).optional().describe('Polls in a row that must see it idle and unchanged. Default: 8.'),
    idleTimeoutMs: milliseconds.optional().describe('Time in which it must be seen running. Default: 30000.'),
    stallTimeoutMs: milliseconds.optional().describe('Time it may run with no change on the page. Default: 600000.'),
    cancelWaitMs: milliseconds.optional().describe('Time in which it must stop. Default: 10000.'),
  });

/** Built when a profile is read, since every start loads this file. */
export const profileSchema = z.lazy(() =>
  z.strictObject({
    displayName: word.optional(),
    driver: z.enum(['spawn', 'acp', 'gui']).optional().describe('Default: `spawn`.'),
    command: word.optional(),
    argsTemplate: words.optional().describe('May hold `<prompt:arg>`, `<prompt:file>`, `<project>` and `<options>`.'),
    resumeArgsTemplate: words.optional().describe('For later rounds; `<session>` is the conversation.'),
    promptMode: z.enum(['arg', 'stdin', 'file']).optional().describe('Default: by the template, else `stdin`.'),
    events: z
      .enum(['codex', 'claude', 'gemini', 'opencode', 'qwen'])
      .optional()
      .describe('The format of its JSON events. Without one, the exit code decides.'),
    optionArgs: z
      .partialRecord(z.enum(AGENT_OPTIONS), words)
      .optional()
      .describe('The options of `run_task` that it takes, each as arguments with `<value>`.'),
    checkArgs: words
      .optional()
      .describe(
        "Added to `<options>` for each of the project's checks, to let the agent run it; `<value>` is the command.",
      ),
    keyVariable: word
      .optional()
      .describe('The variable that holds its API key, for the message when it cannot log in.'),
    env: z.record(z.string(), z.string()).optional(),
    timeoutMs: milliseconds.optional().describe('The default of `taskTimeoutMs`.'),
    gui: guiSchema().optional(),
  }),
);

export const profilesSchema = z.record(word, profileSchema);

export const TASKS_OPTIONS = {
  profiles: profilesSchema.optional().describe('`tasks`: agent profiles by id.'),
  defaultAgent: word.optional().describe('`tasks`: the agent of a task that names none.'),
  webhook: z
    .strictObject({ url: word, secret: word.optional().describe('Key of the HMAC-SHA256 signature.') })
    .optional()
    .describe('`tasks`: where final states are posted.'),
};

export type AgentOption = (typeof AGENT_OPTIONS)[number];
export type ProfileFields = z.output<typeof profileSchema>;
export type GuiFields = z.output<ReturnType<typeof guiSchema>>;
export type TasksOptions = { [Name in keyof typeof TASKS_OPTIONS]?: z.output<(typeof TASKS_OPTIONS)[Name]> };
