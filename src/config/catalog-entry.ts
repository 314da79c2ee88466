// The shape of a file in catalog/.
import * as z from 'zod';

const names = z.array(z.string());
/** An argument that we add unless the user's `args` have one of these flags. */
const defaultArg = z.strictObject({ arg: z.string(), unless: names });

const guardRules = z.strictObject({
  /** The server is a database, and `readOnly` is on unless the config turns it off. */
  sqlDialect: z.enum(['postgres', 'mysql']).optional(),
  allowDestructive: z.literal(false).optional(),
  /** Every path argument is held to the project, reads too. */
  confinedToProject: z.literal(true).optional(),
  /** Read-only although their annotations do not say so. Names or globs. */
  readOnlyTools: names.optional(),
  /** Refused until `allowDestructive` is set to true. */
  unsafeTools: names.optional(),
  /** A `file:` page can link to any other file, so it too is refused until then. */
  unsafeFileUrls: z.literal(true).optional(),
  /** Not destructive although their names or annotations say so. */
  harmlessTools: names.optional(),
  /** Hidden unless the config has a `tools.allow`. */
  offByDefault: names.optional(),
  /** Where it saves snapshots and logs of its pages, unless its arguments have this flag. */
  pageFiles: z.strictObject({ folder: z.string(), flag: z.string() }).optional(),
  /** The field of a listed tool that holds its HTTP method. */
  httpMethodField: z.string().optional(),
  /** Every path argument, as `argument` or `tool.argument`. `use` is a read in a read-only tool, else a write. */
  paths: z.record(z.string(), z.enum(['read', 'upload', 'write', 'move', 'url', 'use', 'none'])).optional(),
});

/** Taken from the config's `env`, else from the gateway's own environment. */
const variable = z.strictObject({
  needed: z.literal(true).optional(),
  /** Variables that meet the same need. Once the config sets one of them, the environment's do not count. */
  alternatives: names.optional(),
  /** A relative value counts from the file that holds it. */
  path: z.literal(true).optional(),
  /** The server's tools come from this file, so a change to it restarts the server. */
  definesTools: z.literal(true).optional(),
  /** With no value, a file of this name is kept for the project in the home folder. */
  stateFile: z.string().optional(),
});

export const catalogEntrySchema = z.strictObject({
  purpose: z.string(),
  onByDefault: z.literal(true).optional(),
  /** An in-process server whose tools are the same under every config. */
  hasFixedTools: z.literal(true).optional(),
  /** A need that only starting the server can check. */
  alsoNeeds: z.string().optional(),
  /** An entry with neither `package` nor `remote` is in-process. */
  package: z
    .strictObject({ name: z.string(), version: z.string().regex(/^\d+\.\d+\.\d+$/), bin: z.string() })
    .optional(),
  /** A package with the same tools as this in-process server. An entry that runs it gets these guards. */
  sameAs: z.string().optional(),
  remote: z
    .strictObject({
      type: z.enum(['http', 'sse']),
      url: z.url(),
      headers: z.record(z.string(), z.string()).optional(),
      oauth: z.boolean(),
      scopes: names.optional(),
      /** What `login` adds when it has succeeded. */
      afterLogin: z.string().optional(),
    })
    .optional(),
  args: names.optional(),
  env: z.record(z.string(), z.string()).optional(),
  /** Each is set to a folder of its name, inside one that is the server's own and goes when it ends. */
  scratchVariables: names.optional(),
  variables: z.record(z.string(), variable).optional(),
  /** Each root is passed as an argument, after this prefix. */
  rootArg: z.string().optional(),
  browser: z
    .strictObject({
      executable: defaultArg,
      isolated: defaultArg,
      headless: z.string(),
      noSandbox: z.string(),
      /** Flags that attach to a running browser. With one of them, nothing is added. */
      elsewhere: names,
    })
    .optional(),
  /** A harmless call with which `doctor` tries the server's need. */
  probe: z
    .strictObject({
      tool: z.string(),
      arguments: z.record(z.string(), z.unknown()).optional(),
      proves: z.string(),
      cure: z.string(),
    })
    .optional(),
  guards: guardRules,
});

export type CatalogEntry = z.infer<typeof catalogEntrySchema>;
export type GuardRules = z.infer<typeof guardRules>;
