import { isObject, mapValues } from '../core/objects.ts';
import { isSecretName, REDACTED, redact } from '../secrets/redact.ts';
import type { MergedServer } from './merge.ts';
import type { Config, ServerPlan } from './plan.ts';
import { expandVariables, hasVariable } from './variables.ts';

const BUILT_IN = 'built-in';

export interface ExplainedServer {
  /** Each value that is set, by path such as `env.TOKEN`, with the file that it came from. */
  values: Record<string, { value: unknown; from: string }>;
  problem?: string | undefined;
}

function hidden(value: unknown): unknown {
  if (typeof value === 'string') return redact(value);
  if (Array.isArray(value)) return value.map(hidden);
  if (!isObject(value)) return value;
  return mapValues(value, (item, name) => (typeof item === 'string' && isSecretName(name) ? REDACTED : hidden(item)));
}

function shownValue(server: MergedServer, path: string): unknown {
  const [, holder = '', name = path] = /^(env|headers|tools\.override|tools)\.(.*)$/s.exec(path) ?? [];
  const steps = [...(holder ? holder.split('.') : []), name];
  const written = steps.reduce<unknown>((value, step) => (isObject(value) ? value[step] : undefined), server.fields);
  const canBeSecret = holder === 'env' || holder === 'headers' || path === 'clientSecret';
  if (canBeSecret && isSecretName(name)) return REDACTED;
  // Where a secret can stand, a variable is shown by its name.
  if (hasVariable(written) && (canBeSecret || path === 'args' || path === 'url')) return hidden(written);
  const missing = new Set<string>();
  const expanded = expandVariables(written, missing);
  return hidden(missing.size > 0 ? written : expanded);
}

function explainServer(server: MergedServer, plan: ServerPlan | undefined, userFile: string): ExplainedServer {
  const values: ExplainedServer['values'] = { enabled: { value: true, from: server.namedIn?.file ?? BUILT_IN } };
  for (const [path, layer] of [...server.origins].sort(([a], [b]) => a.localeCompare(b)))
    values[path] = { value: shownValue(server, path), from: layer.file };
  if (!plan) return { values };

  // Guards are shown as they hold: with their defaults, and where the user's config overrules a project's.
  const { readOnly, allowDestructive, roots, deny } = plan.policy;
  const guards = {
    readOnly: readOnly || undefined,
    allowDestructive,
    roots,
    'tools.deny': deny.length ? deny : undefined,
  };
  for (const [path, value] of Object.entries(guards)) {
    if (value === undefined) continue;
    const written = values[path];
    const isOverruled = plan.policy.tightened.includes(path);
    const from = isOverruled ? [written?.from, userFile].filter(Boolean).join(', bounded by ') : written?.from;
    values[path] = { value, from: from ?? BUILT_IN };
  }
  return { values, problem: plan.launch.kind === 'blocked' ? plan.launch.problem : undefined };
}

/** The merged config by server key, with secrets hidden. */
export function explainConfig(config: Config): Record<string, ExplainedServer> {
  const planOf = (key: string): ServerPlan | undefined => config.servers.find((plan) => plan.key === key);
  const userFile = config.files[0] ?? BUILT_IN;
  return Object.fromEntries(
    config.merged
      .toSorted((a, b) => a.key.localeCompare(b.key))
      .map((server) => [server.key, explainServer(server, planOf(server.key), userFile)]),
  );
}
