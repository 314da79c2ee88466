import { environmentMatching, safeEnvironment } from '../../core/processes/environment.ts';

/** Where toolchains and agents keep their files. None of these holds a credential. */
const TOOLCHAIN = new RegExp(
  `^(${[
    'GO(ROOT|PATH|BIN|CACHE|MODCACHE|FLAGS|TOOLCHAIN|PROXY|PRIVATE|NOSUMDB|SUMDB|WORK)|CGO_\\w+|CC|CXX|LD_LIBRARY_PATH',
    'CARGO_(HOME|TARGET_DIR|NET_OFFLINE)|RUSTUP_(HOME|TOOLCHAIN)|RUSTFLAGS|JAVA_HOME|ANDROID_HOME|DOTNET_ROOT|DEVELOPER_DIR|SDKROOT',
    'VIRTUAL_ENV|CONDA_PREFIX|PYTHON(PATH|HOME|USERBASE)|PYENV_(ROOT|VERSION)',
    'NODE_PATH|NVM_DIR|VOLTA_HOME|PNPM_HOME|ASDF_(DATA_)?DIR|PLAYWRIGHT_BROWSERS_PATH',
    'CODEX_HOME|CLAUDE_CONFIG_DIR|GEMINI_CLI_HOME',
  ].join('|')})$`,
);

/** Marks agents, checks and all that they start, so that a gateway among those can refuse what only the user may do. */
export const WORK_MARK = { QUALIEN_MCP_WORK: '1' };
export const isInsideWork = (): boolean => process.env.QUALIEN_MCP_WORK !== undefined;

/** What agents and checks run with: none of the gateway's secrets, and what the config gives the server. */
export function workEnvironment(configured: Readonly<Record<string, string>>): Record<string, string> {
  return { ...safeEnvironment(), ...environmentMatching(TOOLCHAIN), ...configured, ...WORK_MARK };
}
