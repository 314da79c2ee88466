import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { describeWith, program } from '../support/programs.ts';
import { pointCodexAt, scriptedModel } from '../support/scripted-model.ts';
import { workspace } from '../support/workspace.ts';

describeWith(['codex'], 'the Codex CLI', () => {
  test('is set up by init, and its calls go through the guards', async () => {
    const space = workspace({ filesystem: {} });
    space.git('init');
    space.write('plan.md', 'Pay for a basket.');
    space.write('../secret.txt', 'Not for the model.');
    const read = (path) => ({ namespace: 'mcp__qualien', tool: 'filesystem__read_text_file', args: { path } });
    const model = await scriptedModel(space, [read('plan.md'), read('../secret.txt'), { text: 'Done.' }]);
    const env = { ...space.env, ...pointCodexAt(space, model) };
    expect((await space.cli(['init', '--client', 'codex', '--user'])).code).toBe(0);

    const running = promisify(execFile)(program('codex'), ['exec', '--json', 'Read both files.'], {
      cwd: space.project,
      env,
      timeout: 80_000,
    });
    running.child.stdin.end();
    expect((await running).stdout).toContain('turn.completed');
    const outputs = model.requests.at(-1).body.input.filter(({ type }) => type === 'function_call_output');
    expect(outputs.map(({ output }) => JSON.stringify(output))).toEqual([
      expect.stringContaining('Pay for a basket.'),
      expect.stringContaining('Refused by the roots guard'),
    ]);
    expect(space.audit().map(({ outcome }) => outcome)).toEqual(['ok', 'refused']);
  });
});
