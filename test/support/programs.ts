import { describe } from 'vitest';

const programs = JSON.parse(process.env.QUALIEN_TEST_PROGRAMS ?? '{}');

/** What test/programs/<name>.mjs returned. */
export const program = (name) => programs[name];

/** A suite that needs outside programs. Without one it is skipped by name for a user, and fails in CI. */
export function describeWith(names, title, suite) {
  const missing = names.filter((name) => !(name in programs));
  if (missing.length > 0 && process.env.CI) throw new Error(`${title}: ${missing.join(', ')} is not installed`);
  describe.skipIf(missing.length > 0)(missing.length > 0 ? `${title} (needs ${missing.join(', ')})` : title, suite);
}
