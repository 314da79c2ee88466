// What a check's command comes to, as far as can be read without running it.
import { basename, posix } from 'node:path';
import { parseArgsStringToArgv } from 'string-argv';
import { asObject } from '../../../../core/objects.ts';
import type { Check } from '../acceptance.ts';
import { manifestIn } from '../stack.ts';

export interface CommandLine {
  /** Each simple command as words: the check's own, then those of the scripts that it reaches. */
  commands: string[][];
  /** The text of each package script that it reaches, by name. */
  scripts: Map<string, string>;
}

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|run-s|run-p|npm-run-all)$/;
const INTERPRETER =
  /^(node|tsx|ts-node|bun|deno|(ba|z|da)?sh|python[\d.]*|ruby|perl|pwsh|php[\d.]*|lua(jit|[\d.]*)|tclsh[\d.]*|Rscript|julia|elixir)$/;
const TEST_RUNNER =
  /^(jest|vitest|_?mocha|pytest|py\.test|unittest|ava|tap|tape|uvu|jasmine|karma|rspec|phpunit|ctest|gotestsum)$/;
const HAS_TEST_COMMAND =
  /^(npm|pnpm|yarn|bun|deno|go|cargo|mvnw?|gradlew?|dotnet|playwright|ng|react-scripts|swift|mix)$/;
const LOADS_FILE = /^(-r|--require|--import|--loader|--config|--file|--setup\w*|--test-reporter|--rcfile)$/;

export const programOf = (word: string): string => basename(word).replace(/\.(exe|cmd|bat|[cm]?js)$/i, '');

export function commandsIn(script: string): string[][] {
  return script
    .split(/&&|\|\||[;|\n]/)
    .map((part) => parseArgsStringToArgv(part).filter((word) => !/^\w+=/.test(word)))
    .filter((words) => words.length > 0);
}

export function commandLineOf({ cmd }: Check, manifest: string | undefined): CommandLine {
  const known = asObject(manifestIn(manifest).scripts);
  const commands = [cmd];
  const scripts = new Map<string, string>();
  for (const [program = '', ...args] of commands) {
    if (/^(ba|z|da)?sh$/.test(programOf(program)) && /^-\w*c$/.test(args[0] ?? '')) {
      commands.push(...commandsIn(args[1] ?? ''));
    }
    if (!PACKAGE_MANAGER.test(programOf(program))) continue;
    const names = args
      .map((arg) => (arg === 't' ? 'test' : arg))
      .flatMap((name) => [`pre${name}`, name, `post${name}`]);
    for (const name of names) {
      const script = known[name];
      if (typeof script !== 'string' || scripts.has(name)) continue;
      scripts.set(name, script);
      commands.push(...commandsIn(script));
    }
  }
  return { commands, scripts };
}

export function startsTestRunner({ commands }: CommandLine): boolean {
  return commands.some(([program = '', ...args]) => {
    const name = programOf(program);
    const isLauncher = INTERPRETER.test(name) || /^(npx|pnpm|yarn|uv|poetry|c8|nyc|env|cross-env|coverage)$/.test(name);
    const operands = args.filter((arg) => !/^[-+]|^\w+=|^(run|exec)$/.test(arg));
    const [first = '', second] = operands.map(programOf);
    return (
      TEST_RUNNER.test(name) ||
      (isLauncher && (TEST_RUNNER.test(first) || args.includes('--test'))) ||
      (isLauncher && HAS_TEST_COMMAND.test(first) && second === 'test') ||
      (HAS_TEST_COMMAND.test(name) && /^(test|t|nextest)$/.test(operands[0] ?? ''))
    );
  });
}

export const soundsLikeBuild = ({ name }: Check): boolean =>
  /lint|type.?check|check.?types|build|compile|format/i.test(name);

/** Whether tests may read what it writes. Go and Rust compile what their tests need by themselves. */
export const buildsForTests = (check: Check, line: CommandLine): boolean =>
  /build|compile|bundle/i.test(check.name) &&
  !soundsLikeTests(check, line) &&
  !/^(go|cargo)$/.test(programOf(check.cmd[0] ?? ''));

/** Whether it may mend the sources as it checks them. A linter behind a script of the project's own could do anything. */
export function mayFix(check: Check, line: CommandLine): boolean {
  const fixes = (words: string[]): boolean =>
    !words.some((word) => /^--(no-fix|check|diff)$/.test(word)) &&
    (words.some((word) =>
      /^(--(fix|write|apply|autofix|auto-?correct)([-=](?!dry|type).*)?|ruff|black|isort|fmt|pre-commit)$/.test(
        programOf(word),
      ),
    ) ||
      (words.includes('-w') && words.some((word) => /^(prettier|gofmt|goimports|shfmt)$/.test(programOf(word)))));
  if (buildsForTests(check, line)) return false;
  const isOwnScript =
    scriptFilesOf(line).some((file) => /\.\w+$/.test(file) && !/node_modules|\.exe$/.test(file)) ||
    line.commands.some(([program = '']) => /^(make|just|tox|nox)$/.test(program));
  const reachesPackages = line.commands.some((words) =>
    words.some((word) => /^(-r|--recursive|--workspaces?|workspaces|turbo|lerna|nx)$/.test(word)),
  );
  return line.commands.some(fixes) || (/lint|format|style/i.test(check.name) && (isOwnScript || reachesPackages));
}

/** Whether it runs tests, or its name or its scripts suggest so. */
export function soundsLikeTests(check: Check, line: CommandLine): boolean {
  if (check.runsTests || check.junit || startsTestRunner(line)) return true;
  if (soundsLikeBuild(check)) return false;
  const words = [
    check.name,
    ...line.scripts.keys(),
    ...scriptFilesOf(line).map(programOf),
    ...(check.cmd[0] === 'make' ? check.cmd : []),
  ];
  return words.some((word) => /test|spec|check|accept|verif|e2e|unit/i.test(word));
}

const tidy = (word: string): string => posix.normalize(word.replaceAll('\\', '/'));

/** The command that `env` starts. */
function behindEnv(words: string[]): string[] {
  if (programOf(words[0] ?? '') !== 'env') return words;
  const at = words.findIndex((word, index) => index > 0 && !/^-|=/.test(word) && words[index - 1] !== '-u');
  return at < 0 ? words : words.slice(at);
}

/** The files that it runs or loads, as opposed to those that it merely looks at. */
export function scriptFilesOf({ commands }: Pick<CommandLine, 'commands'>): string[] {
  return commands.map(behindEnv).flatMap(([program = '', ...given]) => {
    const args = given.flatMap((arg) => (/^--[\w-]+=/.test(arg) ? arg.split(/=(.*)/s, 2) : arg));
    const loaded = args.filter((_arg, index) => LOADS_FILE.test(args[index - 1] ?? ''));
    const runsFile =
      INTERPRETER.test(programOf(program)) && !args.some((arg) => /^(-[cemp]|--check|--eval)$/.test(arg));
    const script = runsFile ? args.find((arg) => !arg.startsWith('-') && !loaded.includes(arg)) : undefined;
    return [...(/[\\/]/.test(program) ? [program] : []), ...loaded, ...(script ? [script] : [])].map(tidy);
  });
}

/** Every word that could be a path. */
export function wordsOfLine({ commands }: CommandLine): string[] {
  return commands.flat().map((word) => tidy(word.replace(/^(--?[\w.-]+=|>+)/, '')));
}
