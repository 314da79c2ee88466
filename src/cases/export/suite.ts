// Cases as the files of a Playwright Test suite.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { foldersUpFrom, isInside } from '../../core/paths.ts';
import type { Login, Plan } from '../plan.ts';
import { nameFromFile } from '../source.ts';
import { Body, block, type Destination } from './body.ts';
import { Code, call, comment, escapedFor, js } from './code.ts';
import { FIXTURES, HELPERS } from './variables.ts';

/** Each file's first line starts with this, by which a later export knows that it may replace the file. */
export const MARK = '// Exported by qualien-mcp';

const WITH_GATEWAY = `${MARK}, for the tests that call tools.
import { mergeTests } from '@playwright/test';
import { test as withGateway } from 'qualien-mcp/playwright';
import { test as withApp } from './index.js';

export * from './index.js';
export type { Qualien } from 'qualien-mcp/playwright';
export const test = mergeTests(withApp, withGateway);
`;

/** The code without its comments and texts, but with what its template literals hold. */
function bare(lines: readonly string[]): string {
  return lines
    .join('\n')
    .replace(/^ *\/\/.*|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\\n])*`/gm, (found) =>
      found.startsWith('`') ? ` ${found.match(/(?<!\\)\$\{[^}]*/g)?.join(' ') ?? ''} ` : ' ',
    );
}

function namesUsedIn(lines: readonly string[], names: readonly string[]): string[] {
  const code = bare(lines);
  return names.filter((name) => new RegExp(`(?<![\\w.$])${name.replace('type ', '')}(?![\\w:$])`).test(code));
}

function importPath(from: string, to: string): string {
  const path = relative(dirname(from), to).replaceAll('\\', '/').replace(/\.ts$/, '.js');
  return js(path.startsWith('../') ? path : `./${path}`);
}

function annotationsOf({ source }: Plan): { type: string; description: string }[] | undefined {
  const { id, links = [], checklist = [] } = source.case;
  const all = [
    ...Object.entries({ id, preconditions: source.preconditions }),
    ...links.map(({ url, type = 'link' }) => [type, url] as const),
    ...checklist.map((item) => ['for a person to check', item] as const),
  ].flatMap(([type, description]) => (description ? [{ type, description }] : []));
  return all.length > 0 ? all : undefined;
}

/** `env()` hides a value only in what the test's own steps say, and the gateway has to be told. */
const hiding = (names: readonly string[]): string[] =>
  names.length > 0 ? [`${call('qualien.hideVariables', ...new Set(names)).text};`] : [];

interface WrittenLogin {
  path: string;
  usesGateway: boolean;
  variables: string[];
}

export class Suite {
  /** By their path in the output folder. */
  readonly files = new Map<string, string>();
  private readonly logins = new Map<string, WrittenLogin>();
  /** The folders of the cases below this one are kept. */
  private readonly top: string;

  constructor(
    caseFiles: readonly string[],
    private readonly to: Destination,
  ) {
    const folders = caseFiles.map((file) => dirname(resolve(file)));
    this.top = foldersUpFrom(folders[0] ?? '.').find((top) => folders.every((one) => isInside(top, one))) ?? '/';
    for (const [name, content] of Object.entries(to.exporter.supportFiles()))
      this.files.set(join('support', name), `${MARK}. It is yours to keep and to change.\n${content}`);
  }

  /** Returns the spec's path. Throws a `UserError` if the case cannot be exported. */
  add(plan: Plan): string {
    const { source, rows, login } = plan;
    const file = source.file ?? '';
    const path = this.freePath(relative(this.top, dirname(resolve(file))), nameFromFile(file), 'spec');
    const options = js(this.to.exporter.optionsOf(plan));
    const body = new Body(plan, this.to);
    const logIn = login && { ...this.addLogin(login), name: body.variables.newName(`log-in-${login.name}`) };
    const devices = body.usesGateway ? source.devices : [];
    const steps = body.lines();

    // A file of rows is data, and nothing in it is a reference.
    const table = rows && js(typeof source.case.rows === 'string' ? rows : body.variables.fill(rows));
    const isTableInside = table !== undefined && namesUsedIn([table], [...FIXTURES, 'env', 'login']).length > 0;
    const loggingIn =
      logIn && call('app.logIn', new Code(logIn.name), logIn.usesGateway ? new Code('qualien') : undefined);
    const usesGateway = body.usesGateway || logIn?.usesGateway === true;
    const lines = [
      ...(usesGateway ? hiding([...(logIn?.variables ?? []), ...body.variables.ofEnvironment]) : []),
      ...(devices.length > 0 ? [`qualien.device = ${devices.length > 1 ? 'device' : js(devices[0])};`] : []),
      ...(loggingIn
        ? [
            `${namesUsedIn([...steps, table ?? ''], ['login']).length > 0 ? 'const login = ' : ''}await ${loggingIn.text};`,
          ]
        : []),
      ...(isTableInside ? [`const row = ${table}[index];`] : []),
      ...steps,
    ];
    const suffix = `${rows ? ' (row ${index + 1})' : ''}${devices.length > 1 ? ' [${device}]' : ''}`;
    const title = suffix ? `\`${escapedFor('`', source.name)}${suffix}\`` : js(source.name);
    const details = js({
      tag: source.case.tags?.map((tag) => tag.replace(/^@?/, '@')),
      annotation: annotationsOf(plan),
    });
    const fixtures = namesUsedIn(lines, FIXTURES).join(', ');
    const head = [title, ...(details === '{}' ? [] : [details]), `async (${fixtures && `{ ${fixtures} }`}) => {`];
    let test = block(`test(${head.join(', ')}`, lines, '});');
    if (devices.length > 1) test = block(`for (const device of ${js(devices)}) {`, test, '}');
    if (rows && isTableInside) test = block(`for (let index = 0; index < ${rows.length}; index++) {`, test, '}');
    else if (rows)
      test = [`const rows = ${table};`, '', ...block('for (const [index, row] of rows.entries()) {', test, '}')];

    const { description } = source.case;
    this.write(path, file, usesGateway, {
      imports: logIn ? [`import ${logIn.name} from ${importPath(path, logIn.path)};`] : [],
      lines: [
        ...(options === '{}' ? [] : [`test.use(${options});`, '']),
        ...(description ? comment(description) : []),
        ...test,
      ],
    });
    return path;
  }

  private addLogin({ name, path: source, plan, headers }: Login): WrittenLogin {
    const known = this.logins.get(source);
    if (known) return known;
    this.to.exporter.optionsOf(plan);
    const body = new Body(plan, this.to);
    const saved = Object.fromEntries([...body.variables.saved].map(([key, variable]) => [key, new Code(variable)]));
    const lines = [...body.lines(), `return ${js({ headers: body.variables.fill(headers), saved })};`];
    const given = namesUsedIn(lines, ['page', 'app', 'unique']).join(', ');
    const parameters = `${given ? `{ ${given} }` : '_start'}: LoginStart${body.usesGateway ? ', qualien: Qualien' : ''}`;
    const login = {
      path: this.freePath('logins', basename(name), 'login'),
      usesGateway: body.usesGateway,
      variables: [...body.variables.ofEnvironment],
    };
    this.write(login.path, plan.source.file ?? '', body.usesGateway, {
      imports: [],
      lines: block(`export default async function logIn(${parameters}) {`, lines, '}'),
    });
    this.logins.set(source, login);
    return login;
  }

  private freePath(folder: string, name: string, kind: string): string {
    let path = join(folder, `${name}.${kind}.ts`);
    for (let count = 2; this.files.has(path); count++) path = join(folder, `${name}-${count}.${kind}.ts`);
    return path;
  }

  private write(
    path: string,
    from: string,
    usesGateway: boolean,
    { imports, lines }: { imports: string[]; lines: string[] },
  ): void {
    const support = join('support', usesGateway ? 'with-gateway.ts' : 'index.ts');
    if (usesGateway) this.files.set(support, WITH_GATEWAY);
    const names = namesUsedIn(lines, [
      'type Answer',
      'type LoginStart',
      'type Qualien',
      ...[...HELPERS, 'test'].sort(),
    ]);
    const head = [
      `${MARK} from ${escapedFor('', from.replaceAll('\\', '/'))}`,
      `import { ${names.join(', ')} } from ${importPath(path, support)};`,
      ...imports,
    ];
    this.files.set(path, `${[...head, '', ...lines].join('\n')}\n`);
  }
}
