// Where each assistant keeps its MCP servers, and in what shape.
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { statOf } from '../../core/files.ts';
import type { JsonObject } from '../../core/objects.ts';
import { type Dialect, fromCodex, fromGemini, fromOpenCode, fromUsual } from './dialects.ts';
import { inClaudeCode, inGemini, inOpenCode, type Restriction } from './restrictions.ts';

export interface Program {
  command: string;
  args: string[];
}

export interface Assistant {
  name: string;
  /** From the project's folder. The first that exists is used, else the first. Empty if it has no such file. */
  projectFiles: string[];
  userFiles: string[];
  /** The member that holds the servers. */
  block: string;
  /** The member of an entry that holds its variables. */
  envField: string;
  /** The members of an entry that say what to run. */
  launching(program: Program): JsonObject;
  /** What a new entry also gets. */
  extras?: JsonObject;
  /** The member that lists the variables to pass on, for an assistant that passes none by itself. */
  forwardField?: string;
  projectNote?: string;
  toOurs: Dialect;
  restrictionOn?: Restriction;
}

/** The packaged app for Windows reads its own copy of AppData, where it has one. */
function packagedClaudeData(): string[] {
  const packages = join(process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'Packages');
  if (process.platform !== 'win32' || !statOf(packages)?.isDirectory()) return [];
  return readdirSync(packages)
    .filter((name) => name.startsWith('Claude_'))
    .map((name) => join(packages, name, 'LocalCache', 'Roaming'));
}

export function assistants(): Assistant[] {
  const { env, platform } = process;
  const home = homedir();
  const xdg = env.XDG_CONFIG_HOME || join(home, '.config');
  const roaming = env.APPDATA || join(home, 'AppData', 'Roaming');
  const apps =
    platform === 'darwin' ? join(home, 'Library', 'Application Support') : platform === 'win32' ? roaming : xdg;
  const usual = {
    block: 'mcpServers',
    envField: 'env',
    launching: (program: Program) => ({ ...program }),
    toOurs: fromUsual,
  };
  const openCodeFiles = ['opencode.json', 'opencode.jsonc'];
  return [
    {
      ...usual,
      name: 'claude-code',
      projectFiles: ['.mcp.json'],
      userFiles: [join(env.CLAUDE_CONFIG_DIR || home, '.claude.json')],
      restrictionOn: inClaudeCode,
    },
    {
      ...usual,
      name: 'claude-desktop',
      projectFiles: [],
      userFiles: [...packagedClaudeData(), apps].map((top) => join(top, 'Claude', 'claude_desktop_config.json')),
    },
    { ...usual, name: 'cursor', projectFiles: ['.cursor/mcp.json'], userFiles: [join(home, '.cursor', 'mcp.json')] },
    {
      ...usual,
      name: 'vscode',
      projectFiles: ['.vscode/mcp.json'],
      userFiles: [join(apps, 'Code', 'User', 'mcp.json')],
      block: 'servers',
      launching: (program) => ({ type: 'stdio', ...program }),
    },
    {
      ...usual,
      name: 'codex',
      projectFiles: ['.codex/config.toml'],
      userFiles: [join(env.CODEX_HOME || join(home, '.codex'), 'config.toml')],
      block: 'mcp_servers',
      // Without `required` its first turn goes out before the tools are listed. Its own 60 s would end a long case.
      extras: { required: true, startup_timeout_sec: 30, tool_timeout_sec: 900 },
      forwardField: 'env_vars',
      projectNote: 'Codex reads this file only in a project that you have told it to trust.',
      toOurs: fromCodex,
    },
    {
      name: 'opencode',
      projectFiles: openCodeFiles,
      userFiles: openCodeFiles.map((file) => join(xdg, 'opencode', file)),
      block: 'mcp',
      envField: 'environment',
      launching: ({ command, args }) => ({ type: 'local', command: [command, ...args] }),
      toOurs: fromOpenCode,
      restrictionOn: inOpenCode,
    },
    {
      ...usual,
      name: 'gemini',
      projectFiles: ['.gemini/settings.json'],
      userFiles: [join(home, '.gemini', 'settings.json')],
      toOurs: fromGemini,
      restrictionOn: inGemini,
    },
    {
      ...usual,
      name: 'windsurf',
      projectFiles: [],
      userFiles: [join(home, '.codeium', 'windsurf', 'mcp_config.json')],
    },
  ];
}
