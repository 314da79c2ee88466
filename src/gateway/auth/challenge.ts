export interface Challenge {
  error: string | undefined;
  scopes: string[];
  resourceMetadata: string | undefined;
}

export function scopesIn(text: string | undefined): string[] {
  // GitHub separates them with commas.
  return text?.split(/[\s,]+/).filter(Boolean) ?? [];
}

/** What a `WWW-Authenticate` header says about the login that is wanted. */
export function challengeIn(header: string): Challenge {
  const fields = new Map<string, string>();
  for (const [, name = '', quoted, bare] of header.matchAll(/([\w-]{1,64}) ?= ?(?:"((?:[^"\\]|\\.)*)"|([^\s,"]*))/g)) {
    if (!fields.has(name.toLowerCase())) fields.set(name.toLowerCase(), quoted?.replace(/\\(.)/g, '$1') ?? bare ?? '');
  }
  return {
    error: fields.get('error'),
    scopes: scopesIn(fields.get('scope')),
    resourceMetadata: fields.get('resource_metadata'),
  };
}
