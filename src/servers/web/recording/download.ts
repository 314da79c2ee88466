// A download becomes a step that expects the file, in place of the click that began it.
import type { Download } from 'playwright-core';
import { lastingParts, lastingPhrase } from '../../../cases/recording/lasting.ts';
import type { OwnValues } from '../../../cases/recording/own-values.ts';
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences, mapTexts } from '../../../cases/references.ts';
import { type JsonObject, omit } from '../../../core/objects.ts';
import { escapePattern } from '../../../core/text.ts';
import { contentOf } from '../events.ts';

/** A pattern for the line of the tester's record, if that has more of their values. Any other line may have those too. */
function ownLine(text: string, own: OwnValues): string | undefined {
  const name = own.all.findLast((value) => own.isUnique(value) && text.includes(value));
  if (name === undefined) return undefined;
  let line = /.*/.exec(text.slice(text.lastIndexOf('\n', text.indexOf(name)) + 1))?.[0] ?? '';
  const found: { at: number; value: string }[] = [];
  for (const value of own.all.toSorted((one, other) => other.length - one.length)) {
    const at = line.indexOf(value);
    if (at < 0 || (value.length <= 3 && value !== name)) continue;
    found.push({ at, value });
    line = line.replace(value, '\n'.repeat(value.length));
  }
  const values = found.toSorted((one, other) => one.at - other.at).map(({ value }) => value);
  // A variable takes the place of a value only as that is spelt.
  const isUsable = values.every((value) => !/[\\^$*+?()[\]{}|]/.test(value));
  return isUsable && values.length > 1 ? values.join('.*') : undefined;
}

export async function noteDownload(
  download: Download,
  steps: JsonObject[],
  { own, warnings, links }: Recording,
): Promise<void> {
  const name = download.suggestedFilename();
  const { text = '', bytes } = await contentOf(download).catch((error: Error) => {
    warnings.push(`The download of ${name} could not be read, so only its name is checked: ${error.message}`);
    return { text: '', bytes: 0 };
  });
  const row = ownLine(text, own);
  const held =
    own.all.findLast((value) => own.isUnique(value) && text.includes(value)) ??
    own.all.findLast((value) => value.length > 3 && text.includes(value)) ??
    lastingPhrase(text.slice(0, 80).split(/\r?\n/, 1)[0] ?? '');
  const isLasting = lastingParts(name, own.all).length === 1;
  const match = {
    name: isLasting ? name : { $pattern: `${escapePattern(/\.[a-z\d]+$/i.exec(name)?.[0] ?? '')}$` },
    ...(row
      ? { text: { $pattern: row } }
      : held
        ? { text: { $contains: held } }
        : bytes > 0 && { bytes: { $greater: 0 } }),
  };
  const last = steps.at(-1) ?? {};
  const isClick = Object.keys(omit(last, 'was')).join() === 'click';
  const step = {
    download: isClick ? last.click : true,
    ...(isClick && { was: last.was }),
    ...links.apply('', { match: mapTexts(match, escapeReferences) }),
  };
  steps.splice(isClick ? -1 : steps.length, 1, step);
}
