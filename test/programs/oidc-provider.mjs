import { fromNpm } from '../../scripts/installers.mjs';

export default () => fromNpm('oidc-provider');
