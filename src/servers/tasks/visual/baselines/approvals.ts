// What the user has approved. It is kept in the home folder, since an agent can write any file of the project.
import { join } from 'node:path';
import { readJsonIfSound, writeFileAtomic } from '../../../../core/files.ts';
import { homeFolder } from '../../../../core/installation.ts';
import { asObject } from '../../../../core/objects.ts';
import { digest } from '../../../../core/text.ts';
import type { Rules } from '../config/schema.ts';

const APPROVALS_VERSION = 1;

export interface Approvals {
  version: typeof APPROVALS_VERSION;
  project: string;
  /** The rules under which the last approval was given. */
  rules?: Rules;
  /** The last approved content of each file, by its path from the project. `at` is in ms since 1970. */
  files: Record<string, { sha256: string; at: number }>;
}

export const visualState = (...names: string[]): string => join(homeFolder(), 'state', 'visual', ...names);
export const approvedCopy = (sha256: string): string => visualState('approved', sha256);
const fileOf = (project: string): string => visualState('approvals', `${digest(project, 32)}.json`);

export function approvalsOf(project: string): Approvals {
  const stored = asObject(readJsonIfSound(fileOf(project)));
  const none: Approvals = { version: APPROVALS_VERSION, project, files: {} };
  return stored.version === APPROVALS_VERSION ? { ...none, ...stored } : none;
}

export function saveApprovals(approvals: Approvals): void {
  writeFileAtomic(fileOf(approvals.project), JSON.stringify(approvals));
}

export function hasApprovalSince(project: string, time: number): boolean {
  return Object.values(approvalsOf(project).files).some(({ at }) => at > time);
}
