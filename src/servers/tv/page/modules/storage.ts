// Empties what a page can reach of the app's data.
import type { PageModules } from '../api.ts';

/** An app may save its state at any of these. Our listeners are the latest, so they come after its own. */
const LEAVING = ['beforeunload', 'pagehide', 'visibilitychange', 'unload'];

let pending: string[] = [];

function clearWebStorage(): void {
  window.localStorage.clear();
  window.sessionStorage.clear();
  for (const cookie of document.cookie.split(';'))
    for (const path of ['/', window.location.pathname]) {
      // biome-ignore lint/suspicious/noDocumentCookie: a TV has no Cookie Store.
      document.cookie = `${cookie.split('=')[0]}=; max-age=0; path=${path}`;
    }
}

function track(what: string): () => void {
  pending.push(what);
  return () => {
    pending = pending.filter((one) => one !== what);
  };
}

/** While the app has it open, it is deleted only as the page ends. That comes before the next page can open it. */
function deleteIndexed(name: string): void {
  const done = track(`the IndexedDB database ${name}`);
  const request = window.indexedDB?.deleteDatabase(name);
  for (const type of ['success', 'blocked']) request?.addEventListener(type, done, false);
}

function dropTables(name: string): void {
  const tables =
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '__WebKit*' AND name NOT GLOB 'sqlite_*'";
  const drop = (work: SqlWork): void =>
    work.executeSql(tables, [], (_work, { rows }) => {
      for (let at = 0; at < rows.length; at++)
        work.executeSql(`DROP TABLE "${rows.item(at).name.replace(/"/g, '""')}"`);
    });
  window.openDatabase?.(name, '', '', 0).transaction(drop, () => {}, track(`the Web SQL database ${name}`));
}

export default {
  clear(indexed, sql) {
    pending = [];
    clearWebStorage();
    for (const type of LEAVING) window.addEventListener(type, clearWebStorage, false);
    indexed.forEach(deleteIndexed);
    sql.forEach(dropTables);
  },
  left: () => pending,
} satisfies PageModules['storage'];
