// Tizen cannot be asked which keys an app has registered. So this runs before the app, and notes its calls.
import type { PageModules } from '../api.ts';

const NOTES = '__registeredKeys';
const input = window.tizen?.tvinputdevice;

function watch(device: Record<string, unknown>): void {
  const names: string[] = [];
  Object.defineProperty(device, NOTES, { value: names });
  ['registerKey', 'registerKeyBatch', 'unregisterKey', 'unregisterKeyBatch'].forEach((method) => {
    const original = device[method];
    if (typeof original !== 'function') return;
    device[method] = (...args: unknown[]): unknown => {
      const result = original.apply(device, args);
      ([] as string[]).concat(args[0] as string).forEach((name) => {
        if (names.indexOf(name) >= 0) names.splice(names.indexOf(name), 1);
        if (method.indexOf('register') === 0) names.push(name);
      });
      return result;
    };
    // Where the method cannot be replaced, nothing can be told.
    if (device[method] === original) names.push('?');
  });
}

if (input && !input[NOTES] && !document.body && document.querySelectorAll('script').length === 0) watch(input);

export default {
  registered() {
    const names = input?.[NOTES] as string[] | undefined;
    return names && names.indexOf('?') < 0 ? names : null;
  },
} satisfies PageModules['tizen-keys'];
