import { destructiveArgument } from './destructive-words.ts';
import { type Guard, Refusal, userCanSet } from './guard.ts';

export const destructiveGuard: Guard = ({ name, server, tool, args, paths }) => {
  const { allowDestructive } = server.policy;
  if (allowDestructive === true) return undefined;
  const refuse = (reason: string): Refusal =>
    new Refusal('allowDestructive', reason, userCanSet(server, 'allowDestructive: true'));
  if (tool.isUnsafe) return refuse(`${name} runs code that goes round every guard`);
  if (server.rules?.unsafeFileUrls && paths.some(({ isPage }) => isPage)) {
    return refuse('a file: page can link to any other file, round every guard. Serve it over HTTP instead');
  }
  if (allowDestructive === undefined) return undefined;
  if (tool.destructive) return refuse(`${name} counts as destructive, because ${tool.destructive}`);
  // Our own tools declare their effect, and a read-only tool's arguments can only name what it looks for.
  const asked = tool.definition || tool.isReadOnly ? undefined : destructiveArgument(args);
  return asked ? refuse(`the arguments of ${name} ask for something destructive ("${asked}")`) : undefined;
};
