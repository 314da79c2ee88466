const FIRST_WORDS = new Set(
  `abort alter analyse analyze attach backup begin binlog cache call change check checkpoint checksum close cluster comment
  commit copy create deallocate declare delete desc describe detach discard do drop end exec execute explain fetch flush
  grant handler import insert install kill listen load lock merge move notify optimize pragma prepare purge reassign
  refresh reindex release rename repair replace reset restore revoke rollback savepoint security select set show shutdown
  start stop table truncate uninstall unlisten unlock update upsert use vacuum values with xa`.split(/\s+/),
);

/** Whether text starts as a statement of some SQL dialect does: with one of its keywords, or with a comment. */
export function startsLikeSql(text: string): boolean {
  const [, start = ''] = /^[\s(;]*(--|\/\*|#|\w+)/.exec(text) ?? [];
  if (start !== '#') return /^[-/]/.test(start) || FIRST_WORDS.has(start.toLowerCase());
  // GraphQL has these comments too.
  const code = text.split('\n').find((line) => /^\s*[^\s#]/.test(line)) ?? '';
  return startsLikeSql(code.replaceAll('#', ' '));
}
