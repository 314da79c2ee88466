import { expect, test } from 'vitest';
import { connect } from './support/clients.ts';
import { fixture, workspace } from './support/workspace.ts';

test.each(['legacy', 'modern'])('a %s client lists and calls', async (era) => {
  const gateway = await connect(workspace({ a: fixture('scripted') }), { era });
  expect(await gateway.names()).toContain('a__echo');
  expect(await gateway.json('a__echo', { n: 1 })).toEqual({ n: 1 });
  expect(await gateway.server('a')).toMatchObject({ state: 'up' });
});
