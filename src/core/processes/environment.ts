import { delimiter, resolve } from 'node:path';
import { statOf } from '../files.ts';

const SAFE_NAME = new RegExp(
  `^(${[
    'HOME|PATH|SHELL|TERM|USER|LOGNAME|LANG|LANGUAGE|LC_\\w+|TZ|TMPDIR|TMP|TEMP',
    'DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_\\w+|DBUS_SESSION_BUS_ADDRESS',
    '(HTTP|HTTPS|ALL|NO)_PROXY|NODE_USE_ENV_PROXY',
    'NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_FILE|SSL_CERT_DIR|REQUESTS_CA_BUNDLE|CURL_CA_BUNDLE',
    'APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH|USERNAME|USERPROFILE|SYSTEMDRIVE|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT',
    'PROGRAMFILES|PROGRAMFILES\\(X86\\)|PROGRAMDATA|PROCESSOR_ARCHITECTURE',
    'QUALIEN_MCP_TREE_\\w+|QUALIEN_MCP_PARENTS|QUALIEN_MCP_WORK',
  ].join('|')})$`,
  'i',
);

/** Those of our own environment variables whose names fit `pattern`. */
export function environmentMatching(pattern: RegExp): Record<string, string> {
  const entries = Object.entries(process.env).filter(([name, value]) => value !== undefined && pattern.test(name));
  return Object.fromEntries(entries) as Record<string, string>;
}

/** What a program needs to find the display, the proxy and certificates, and none of the user's secrets. */
export function safeEnvironment(): Record<string, string> {
  return environmentMatching(SAFE_NAME);
}

/** The file that `command` names, by its path or on PATH. */
export function findProgram(command: string): string | undefined {
  const windows = process.platform === 'win32';
  const folders = /[\\/]/.test(command) ? ['.'] : (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = windows && !/\.\w+$/.test(command) ? (process.env.PATHEXT ?? '.EXE;.CMD;.BAT').split(';') : [''];
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(folder, command + ending)))
    .find((path) => {
      const stats = statOf(path);
      return stats?.isFile() && (windows || (stats.mode & 0o111) !== 0);
    });
}
