// One bundle, so that the parser and the differ share one ExactNumber class.
export { compareRows } from '../../src/compare/compare.ts';
export { parseJson } from '../../src/core/json.ts';
