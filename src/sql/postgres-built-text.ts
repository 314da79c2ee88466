// The text that an expression will hand to a function such as query_to_xml(), as far as the statement shows it.
import { randomUUID } from 'node:crypto';
import { asObject, type JsonObject, objectsIn } from '../core/objects.ts';

/** In capitals, so the parser gives it in lower case only where it stands outside all quotes and comments. */
const UNKNOWN = `X${randomUUID().replaceAll('-', '').toUpperCase()}`;
const UNKNOWN_VALUE = `'${UNKNOWN}'`;
const MOST_LEVELS = 100;

export const namesIn = (list: unknown): string[] => objectsIn(list).map((part) => String(asObject(part.String).sval));

function constantOf({ A_Const }: JsonObject): string | undefined {
  const { sval, ival } = asObject(A_Const);
  // The tree leaves out an empty text and a 0.
  return sval ? String(asObject(sval).sval ?? '') : ival ? String(asObject(ival).ival ?? 0) : undefined;
}

function formatted([pattern = {}, ...args]: JsonObject[], level: number): string | undefined {
  let text = '';
  let next = 0;
  const pieces = constantOf(pattern)?.matchAll(/[^%]+|%(?:(\d+)\$)?(.?)/gs);
  if (!pieces) return undefined;
  for (const [piece, position, type] of pieces) {
    if (position) next = Number(position) - 1;
    let filled: string | undefined;
    if (type === undefined || type === '%') filled = type ?? piece;
    // Each argument once, or a short statement could stand for a text of any length.
    else if (type === 's') filled = builtText(args.splice(next++, 1, {})[0] ?? {}, level + 1);
    else if (type === 'I') filled = quotedName(args[next++]);
    else if (type === 'L') [filled, next] = [UNKNOWN_VALUE, next + 1];
    if (filled === undefined) return undefined;
    text += filled;
  }
  return text;
}

/** A known name that needs no quotes is written out, so that its view can be followed. */
function quotedName(node: JsonObject = {}): string {
  const known = constantOf(node) ?? '';
  return /^[a-z_][a-z\d_]{0,62}$/.test(known) ? known : UNKNOWN;
}

/** Undefined if it may be any text. A name or value that PostgreSQL quotes gets a stand-in. */
export function builtText(node: JsonObject, level = 0): string | undefined {
  if (level > MOST_LEVELS) return undefined;
  const inner = (part: unknown): string | undefined => builtText(asObject(part), level + 1);
  const builtIn = (names: unknown): string =>
    namesIn(names)
      .join('.')
      .replace(/^pg_catalog\./, '');
  if (node.TypeCast) {
    const { arg, typeName } = asObject(node.TypeCast);
    const type = builtIn(asObject(typeName).names);
    return type === 'regclass' ? UNKNOWN : type === 'text' ? inner(arg) : undefined;
  }
  if (node.A_Expr) {
    const { name, lexpr, rexpr } = asObject(node.A_Expr);
    const [left, right] = builtIn(name) === '||' ? [inner(lexpr), inner(rexpr)] : [];
    return left === undefined || right === undefined ? undefined : left + right;
  }
  const { funcname, args, func_variadic } = asObject(node.FuncCall);
  const called = func_variadic ? '' : builtIn(funcname);
  if (called === 'format') return formatted(objectsIn(args), level);
  if (called === 'quote_ident') return quotedName(objectsIn(args)[0]);
  return /^quote_(literal|nullable)$/.test(called) ? UNKNOWN_VALUE : constantOf(node);
}

/** Whether each stand-in of `text` became a table, a plain column or a value. Elsewhere it could become a call. */
export function keepsItsShape(text: string, statements: JsonObject[]): boolean {
  const name = UNKNOWN.toLowerCase();
  const harmless = new RegExp(
    `"(relname|schemaname)":"${name}"|"fields":\\[\\{"String":\\{"sval":"${name}"|"sval":\\{"sval":"${UNKNOWN}"`,
    'g',
  );
  const standIns = text.split(UNKNOWN).length - 1;
  return standIns === 0 || standIns === JSON.stringify(statements).match(harmless)?.length;
}
