import { isInside } from '../../core/paths.ts';
import { quote } from '../../core/text.ts';
import { type Guard, Refusal, userCanSet } from './guard.ts';

export const rootsGuard: Guard = ({ server, paths }) => {
  for (const { argument, given, access, places, isCertain } of paths) {
    const roots = server.policy.roots ?? (access === 'read' ? undefined : server.policy.writeRoots);
    if (!roots || !isCertain) continue;
    const outside = places.find((place) => !roots.some((root) => isInside(root, place)));
    if (outside === undefined) continue;
    const leadsTo = outside === given ? '' : ` leads to ${quote(outside)}, which`;
    const reason = `${argument} ${quote(given)}${leadsTo} is outside the roots of "${server.key}" (${roots.join(', ')})`;
    return new Refusal('roots', reason, `Use a path inside them. ${userCanSet(server, 'roots')}`);
  }
  return undefined;
};
