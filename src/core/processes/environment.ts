import { userInfo } from 'node:os';
import { delimiter, dirname, resolve } from 'node:path';
import { statOf } from '../files.ts';

const SAFE_NAME = new RegExp(
  `^(${[
    'HOME|PATH|SHELL|TERM|USER|LOGNAME|LANG|LANGUAGE|LC_\\w+|TZ|TMPDIR|TMP|TEMP',
    'DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_\\w+|DBUS_SESSION_BUS_ADDRESS',
    '(HTTP|HTTPS|ALL|NO)_PROXY|NODE_USE_ENV_PROXY',
    'NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_FILE|SSL_CERT_DIR|REQUESTS_CA_BUNDLE|CURL_CA_BUNDLE',
    'APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH|USERNAME|USERPROFILE|SYSTEMDRIVE|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT',
    '(COMMON)?PROGRAM(FILES|FILES\\(X86\\)|W6432)|PROGRAMDATA|ALLUSERSPROFILE|PSMODULEPATH',
    'OS|PROCESSOR_ARCHITECTURE|NUMBER_OF_PROCESSORS',
    'QUALIEN_MCP_TREE_\\w+|QUALIEN_MCP_PARENTS|QUALIEN_MCP_WORK',
  ].join('|')})$`,
  'i',
);

/** Those of our own environment variables whose names fit `pattern`. */
export function environmentMatching(pattern: RegExp): Record<string, string> {
  const entries = Object.entries(process.env).filter(([name, value]) => value !== undefined && pattern.test(name));
  return Object.fromEntries(entries) as Record<string, string>;
}

/** Windows has one variable for all spellings of a name, and usually spells this one `Path`. */
function pathNameIn(env: NodeJS.ProcessEnv): string {
  return (process.platform === 'win32' && Object.keys(env).findLast((name) => /^path$/i.test(name))) || 'PATH';
}

/** A container may run under an id that has no name. */
export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return String(process.getuid?.());
  }
}

/** What a program needs to find the display, the proxy and certificates, and none of the user's secrets. */
export function safeEnvironment(): Record<string, string> {
  const env = environmentMatching(SAFE_NAME);
  const name = pathNameIn(env);
  const nodeFolder = dirname(process.execPath);
  // A desktop assistant on macOS has only the system's folders on PATH, where npm's scripts would find no Node.
  if (env[name] && !env[name].split(delimiter).includes(nodeFolder)) env[name] += delimiter + nodeFolder;
  // Containers and cron set no USER. Playwright would then share its folder of sockets with other users, and be refused.
  if (process.platform !== 'win32') env.USER ||= userName();
  return env;
}

function endingsOf(command: string): string[] {
  if (process.platform !== 'win32') return [''];
  const endings = (process.env.PATHEXT || '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';').filter(Boolean);
  // Beside `npx.cmd` lies a shell script named `npx`, which Windows cannot run.
  return /\.\w+$/.test(command) ? ['', ...endings] : endings;
}

/** The file that `command` names, by its path or on the PATH of `env`. */
export function findProgram(command: string, env = process.env): string | undefined {
  const onPath = (env[pathNameIn(env)] ?? '').split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const folders = /[\\/]/.test(command) ? ['.'] : onPath.filter(Boolean);
  const endings = endingsOf(command);
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(folder, command + ending)))
    .find((path) => {
      const stats = statOf(path);
      return stats?.isFile() && (process.platform === 'win32' || (stats.mode & 0o111) !== 0);
    });
}
