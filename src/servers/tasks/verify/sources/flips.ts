// The checks of a script in any language, each with a version that must fail if it is reached.

export interface Flip {
  line: number;
  text: string;
  /** The whole script, with this one check changed. Absent if the check has nothing that could be. */
  source?: string | undefined;
}

const COMMENT = /^\s*(#|\/\/|--|;|%|\/?\*)/;
const ASSERTS = /(?<![\w$])(assert|refute|expect|check|verify|stopifnot|should)[\w.!?-]*[ ({[]/i;
const DEFINES = /^\s*\(?(local |static )?(def\w*|proc|fun\w*|fn|sub|import|use)\b/;
const FAILS = /\b(raise|throw|fail\w*|abort|die|error|panic|stop)\b|\b(exit|halt|quit)\b(?![ (]*0)/i;

/** Uses no operator that the language may lack, since a script that does not load would pass for one that got there. */
function flipped(text: string, isAssertion: boolean): string {
  const turned = text.replace(/(?<![=<>!])(?:(===?)|[!~]=(=?))(?![=>~])/, (_all, same, more) =>
    same ? (isAssertion ? '>' : `!${same.slice(1)}`) : `==${more}`,
  );
  if (turned !== text || !isAssertion || /[<>]/.test(text.replace(/[-=]>|<-/g, ''))) return turned;
  // A value that is expected stands first or last, and a message after it.
  return text.replace(/(?<![\w.])\d+\b/g, (digits, at) => String(Number(digits) + at + 1));
}

/** Those that stand in a block, and the last of the others, which cannot be reached without the ones before it. */
export function flipsIn(script: string): Flip[] {
  const lines = script.split('\n');
  const checks = lines.flatMap((text, at) => {
    if (COMMENT.test(text) || DEFINES.test(text) || text.length > 2000) return [];
    const isAssertion = ASSERTS.test(text);
    const isCondition = /\b(if|unless)\b/.test(text) && FAILS.test(lines.slice(at, at + 3).join('\n'));
    if (!isAssertion && !isCondition) return [];
    const changed = flipped(text, isAssertion && !isCondition);
    const source = changed === text ? undefined : lines.with(at, changed).join('\n');
    return [
      {
        line: at + 1,
        text: text.trim(),
        source,
        isInBlock: !/^\(?(if|unless|[\w.]*(assert|expect|check|stopifnot))/i.test(text),
      },
    ];
  });
  const last = checks.findLast(({ source, isInBlock }) => source && !isInBlock);
  return checks.filter((one) => one.isInBlock || one === last || one.line > (last?.line ?? 0));
}
