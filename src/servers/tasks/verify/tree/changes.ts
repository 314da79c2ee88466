// What differs between two snapshots.
import { MB } from '../../../../core/limits.ts';
import type { Snapshots } from './snapshots.ts';

export interface Hunk {
  /** How many lines of the new file stand before it. */
  at: number;
  added: string[];
  deleted: string[];
}

export interface Change {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** The id of the new content. */
  blob: string;
  oldBlob: string;
  isModeOnly: boolean;
  addedLines: { line: number; text: string }[];
  deletedLines: string[];
  hunks: Hunk[];
}

const RAW_ENTRY = /:\d+ \d+ (\w+) (\w+) ([A-Z])\0([^\0]*)\0/y;

function readPatch(patch: string, change: Change): void {
  let hunk: Hunk | undefined;
  for (const text of patch.split('\n')) {
    if (text.startsWith('@@')) {
      const [, line, count] = /\+(\d+)(,0 )?/.exec(text) ?? [];
      // A hunk that adds nothing names the line before it.
      hunk = { at: Number(line) - (count ? 0 : 1), added: [], deleted: [] };
      change.hunks.push(hunk);
    } else if (hunk && text.startsWith('+')) {
      change.addedLines.push({ line: hunk.at + hunk.added.push(text.slice(1)), text: text.slice(1) });
    } else if (hunk && text.startsWith('-')) {
      hunk.deleted.push(text.slice(1));
      change.deletedLines.push(text.slice(1));
    }
  }
}

/** The new text of a file, from its old one. The line break at its end may differ. */
export function withHunks(original: string, { hunks }: Change): string {
  let lines = original.split('\n');
  for (const { at, added, deleted } of hunks)
    lines = lines.slice(0, at).concat(added, lines.slice(at + deleted.length));
  return lines.join('\n');
}

/** Without `to`, it is what was last staged. */
export async function changesBetween(snapshots: Snapshots, from: string, to?: string): Promise<Change[]> {
  if (from === to) return [];
  const command = to ? ['diff-tree', '-r'] : ['diff-index', '--cached'];
  const args = [...command, '-z', '--raw', '--patch', '-U0', '--no-renames', '--no-ext-diff', '--no-textconv'];
  // Larger files are listed without their lines, like binary ones.
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.bigFileThreshold', GIT_CONFIG_VALUE_0: String(2 * MB) };
  const output = await snapshots.git([...args, '--ignore-submodules=none', from, ...(to ? [to] : [])], { env });

  const changes: Change[] = [];
  const patchOwners: Change[] = [];
  let end = 0;
  RAW_ENTRY.lastIndex = 0;
  for (let entry = RAW_ENTRY.exec(output); entry; entry = RAW_ENTRY.exec(output)) {
    const [, before = '', blob = '', letter, path = ''] = entry;
    const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified';
    const change: Change = {
      path,
      status,
      blob,
      oldBlob: before,
      isModeOnly: before === blob,
      addedLines: [],
      deletedLines: [],
      hunks: [],
    };
    changes.push(change);
    // A file that became a link has two patches: one deletes it and one adds it.
    patchOwners.push(...(letter === 'T' ? [change, change] : [change]));
    end = RAW_ENTRY.lastIndex;
  }
  const patches = `\n${output.slice(end + 1)}`.split('\ndiff --git ').slice(1);
  patchOwners.forEach((change, index) => {
    readPatch(patches[index] ?? '', change);
  });
  return changes;
}
