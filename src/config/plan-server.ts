import { UserError } from '../core/errors.ts';
import { isTooWideForProject } from '../core/installation.ts';
import { resolveWritten } from '../core/paths.ts';
import { didYouMean, quote } from '../core/text.ts';
import { CATALOG, rulesForCommand } from './catalog.ts';
import type { GuardRules } from './catalog-entry.ts';
import { type LaunchInput, launchOf, MissingFileError } from './launch.ts';
import { OWN_KEY } from './layer.ts';
import type { MergedServer, Planning } from './merge.ts';
import type { Launch, ServerPlan } from './plan.ts';
import { type GuardSettings, type Policy, policyOf, tighten } from './policy.ts';
import type { ServerFields } from './schema.ts';
import { DEFAULT_STARTUP_TIMEOUT_MS, DEFAULT_TIMEOUT_MS, DOWNLOAD_STARTUP_TIMEOUT_MS } from './schema.ts';
import { refuseForeignOptions } from './server-options.ts';
import { expandVariables, noteSecrets } from './variables.ts';

function guardsIn(fields: ServerFields, folder: string, missing: Set<string>): GuardSettings {
  const { readOnly, allowDestructive, allowFiles } = fields;
  const roots = fields.roots?.map((root) => {
    const known = missing.size;
    const path = expandVariables(root, missing);
    // An empty variable would turn "${DATA}" into this whole folder, and "${DATA}/" into the whole disk.
    if (/^\/?$/.test(path) && path !== root && missing.size === known) missing.add(root.replace(/^\$\{|[:}].*$/gs, ''));
    return resolveWritten(folder, path);
  });
  return { readOnly, allowDestructive, allowFiles, roots, tools: expandVariables(fields.tools, missing) };
}

/** The user's own guards, and the restrictions of files that are not trusted, hold whatever the merge says. */
function boundedPolicy(
  server: MergedServer,
  use: string | undefined,
  rules: GuardRules | undefined,
  planning: Planning,
  missing: Set<string>,
): Policy {
  const { project, userLayer, untrustedLayers } = planning;
  let policy = policyOf(
    guardsIn(server.fields, server.origins.get('roots')?.folder ?? project, missing),
    rules,
    project,
  );

  if (userLayer && server.namedIn !== userLayer) {
    // Mounting the same entry under a new key is no way round the user's guards on it.
    const isProjectsAlias = use !== undefined && server.origins.get('use')?.owner === 'project';
    for (const key of isProjectsAlias ? [server.key, use] : [server.key]) {
      const fields = userLayer.servers.get(key);
      if (fields) policy = tighten(policy, guardsIn(fields, userLayer.folder, missing), { trusted: true });
    }
    for (const setting of policy.tightened) {
      const origin = server.origins.get(setting);
      // Deny lists simply add up.
      if (origin?.owner !== 'project' || setting === 'tools.deny') continue;
      planning.warnings.push(`${origin.file} cannot loosen ${setting} of "${server.key}": ${userLayer.file} sets it.`);
    }
  }
  for (const layer of untrustedLayers) {
    const fields = layer.servers.get(server.key);
    if (fields) policy = tighten(policy, guardsIn(fields, layer.folder, missing), { trusted: false });
  }
  return policy;
}

function catalogKeyOf({ key, namedIn, origins }: MergedServer, fields: ServerFields): string | undefined {
  if (fields.use !== undefined && !CATALOG.has(fields.use)) {
    const hint = didYouMean(fields.use, CATALOG.keys()) || ` It has: ${[...CATALOG.keys()].join(', ')}.`;
    throw origins.get('use')?.error(key, 'use', `${quote(fields.use)} is not in the catalog.${hint}`);
  }
  const entry = CATALOG.get(key);
  // Nobody asked for an in-process server that is on by default, so a user's own program can have its key by chance.
  const isNamesake = entry?.onByDefault && !entry.package && (fields.command ?? fields.url) !== undefined;
  const use = fields.use ?? (entry && !isNamesake ? key : undefined);
  if (use === undefined && fields.command === undefined && fields.url === undefined) {
    const hint = didYouMean(key, CATALOG.keys());
    throw namedIn?.error(key, undefined, `not in the catalog, and it has no "command", "url" or "use".${hint}`);
  }
  return use;
}

function unmetRoots({ server, entry, policy, project }: LaunchInput): string | undefined {
  if (!entry?.guards.confinedToProject || policy.roots?.length !== 0) return undefined;
  if (!server.fields.roots && isTooWideForProject(project)) {
    return `The gateway was started in ${project}, which is too wide to open. Start it in a project, or set servers.${server.key}.roots.`;
  }
  return `No folder is left in servers.${server.key}.roots. Name one that every config file allows.`;
}

function launchOrProblem(input: LaunchInput, missing: Set<string>, planning: Planning): Launch {
  const names = [...missing].join(', ');
  const unset = `The variable ${names} is not set. Set it where the gateway starts, or give a default: \${NAME:-value}.`;
  const problem = missing.size > 0 ? unset : unmetRoots(input);
  if (problem) return { kind: 'blocked', problem };
  try {
    return launchOf(input);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (error instanceof MissingFileError) planning.watchedFiles.push(error.path);
    return { kind: 'blocked', problem: error.message };
  }
}

/** Undefined for a server that is off. A missing need blocks this server alone; a wrong entry throws. */
export function planServer(server: MergedServer, planning: Planning): ServerPlan | undefined {
  const { key } = server;
  const missing = new Set<string>();
  const fields = expandVariables(server.fields, missing);
  noteSecrets(server.fields, fields);
  if (fields.enabled === false) {
    // A misspelt key would leave the real server on.
    const hint = CATALOG.has(key) || fields.use || fields.command || fields.url ? '' : didYouMean(key, CATALOG.keys());
    if (hint) throw server.namedIn?.error(key, undefined, `there is no such server to turn off.${hint}`);
    return undefined;
  }
  if (planning.untrustedLayers.some((layer) => layer.servers.get(key)?.enabled === false)) return undefined;

  const use = fields.use === '' && missing.size > 0 ? undefined : catalogKeyOf(server, fields);
  const entry = use === undefined ? undefined : CATALOG.get(use);
  refuseForeignOptions(server, use, planning.serverOptions);
  const rules = entry?.guards ?? rulesForCommand(fields.args ?? []);
  const policy = boundedPolicy(server, use, rules, planning, missing);
  const launch = launchOrProblem(
    { server, fields, use, entry, policy, options: planning.serverOptions[use ?? ''], project: planning.project },
    missing,
    planning,
  );
  if (launch.kind === 'in-process' && entry?.sameAs) {
    for (const name of Object.keys(fields.env ?? {}).filter((one) => !entry.variables?.[one]))
      planning.warnings.push(`"${key}" does not read ${name}. Remove it from servers.${key}.env.`);
  }
  // Such a server is told its roots at the start, and only those that exist.
  if (entry?.rootArg !== undefined) planning.watchedFiles.push(...(policy.roots ?? []));
  const downloads = launch.kind === 'process' && launch.downloads;
  // A browser that keeps a profile, or that we attach to, is one by the user's choice.
  const isIsolated = launch.kind === 'process' && launch.args.some((arg) => arg === entry?.browser?.isolated.arg);
  return {
    key,
    use,
    perClient: launch.kind === 'process' && (fields.perClient ?? isIsolated),
    launch,
    policy,
    rules,
    isReplaced: entry !== undefined && fields.command !== undefined,
    overrides: fields.tools?.override ?? {},
    prefix: fields.prefix ?? true,
    defer: fields.defer,
    lazy: fields.lazy ?? true,
    timeoutMs: fields.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    startupTimeoutMs: fields.startupTimeoutMs ?? (downloads ? DOWNLOAD_STARTUP_TIMEOUT_MS : DEFAULT_STARTUP_TIMEOUT_MS),
  };
}

/** The gateway's own `qe__` tools, mounted like any other server. */
export function ownPlan(project: string): ServerPlan {
  return {
    key: OWN_KEY,
    use: undefined,
    launch: { kind: 'in-process', name: OWN_KEY, project, env: {}, options: {}, hasFixedTools: true },
    policy: policyOf({}, undefined, project),
    rules: undefined,
    isReplaced: false,
    perClient: false,
    overrides: {},
    prefix: true,
    defer: undefined,
    lazy: true,
    timeoutMs: DEFAULT_TIMEOUT_MS,
    startupTimeoutMs: DEFAULT_STARTUP_TIMEOUT_MS,
  };
}
