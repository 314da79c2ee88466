// The browser's steps, and `http`. Each is short for a call to the web server.
import { ARGUMENTS, FLAG, PICTURE, type StepKind } from '../../../cases/step-kind.ts';

const WAITING = ['timeoutMs', 'stableMs'];

const onTarget = (tool: string, ...beside: string[]): StepKind => ({
  tool,
  value: 'target',
  beside: [...beside, 'was', 'timeoutMs'],
});
const history = (go: string): StepKind => ({ tool: 'history', value: FLAG, fixed: { go }, beside: ['timeoutMs'] });

export const WEB_STEPS: ReadonlyMap<string, StepKind> = new Map<string, StepKind>([
  ['http', { tool: 'request', value: ARGUMENTS, isPolled: true, hasNoScreen: true, files: ['file'] }],
  ['open', { tool: 'open', value: 'url', beside: ['newTab', 'timeoutMs'] }],
  ['back', history('back')],
  ['forward', history('forward')],
  ['reload', history('reload')],
  ['click', onTarget('click', 'button', 'count', 'modifiers')],
  ['fill', onTarget('fill', 'value')],
  ['type', onTarget('type', 'value')],
  ['select', onTarget('select', 'value')],
  ['check', { ...onTarget('check'), fixed: { checked: true } }],
  ['uncheck', { ...onTarget('check'), fixed: { checked: false } }],
  ['hover', onTarget('hover')],
  ['press', { tool: 'press', value: 'key', beside: ['target', 'was', 'repeat', 'timeoutMs'] }],
  ['drag', onTarget('drag', 'to')],
  ['scroll', { ...onTarget('scroll', 'x', 'y'), none: true }],
  ['upload', { ...onTarget('upload', 'files', 'as'), files: ['files'] }],
  ['download', { ...onTarget('download'), none: true }],
  ['dialog', { tool: 'dialog', value: 'answer', beside: ['text', 'value', 'timeoutMs'] }],
  ['tab', { tool: 'tab', value: 'which', beside: ['timeoutMs'] }],
  ['closeTab', { tool: 'close_tab', value: FLAG }],
  ['viewport', { tool: 'viewport', value: ARGUMENTS }],
  ['eval', { tool: 'evaluate', value: 'expression', beside: ['timeoutMs'] }],
  ['expect', { tool: 'expect', value: ARGUMENTS, beside: WAITING, fixed: { patience: 'check' } }],
  ['wait', { tool: 'expect', value: ARGUMENTS, beside: WAITING, fixed: { patience: 'wait' } }],
  ['read', { tool: 'read', value: 'target', none: true, beside: ['pattern'], isPolled: true }],
  ['picture', { tool: 'picture', value: PICTURE, beside: ['target', 'mask', 'fullPage'] }],
  ['networkMark', { tool: 'mark', value: FLAG }],
  ['expectRequest', { tool: 'expect', value: 'request', beside: WAITING, fixed: { patience: 'wait' } }],
  ['stub', { tool: 'stub', value: ARGUMENTS }],
  ['unstub', { tool: 'unstub', value: FLAG }],
  ['offline', { tool: 'offline', value: 'offline' }],
]);
