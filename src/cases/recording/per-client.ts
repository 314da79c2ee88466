import { UserError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { ToolContext } from '../../core/tool.ts';

/** What each assistant has recorded. Past the limit, that of the one unheard of for longest is let go. */
export class PerClient<State> {
  private readonly states = new Map<string, State>();

  constructor(
    private readonly fresh: () => State,
    private readonly letGo: (state: State) => void,
  ) {}

  of({ client }: ToolContext, topic = ''): State {
    if (client === undefined) {
      throw new UserError(
        'Over HTTP this client has no session, so its recording could not be told from that of another. ' +
          'Add the header Qualien-Client, with a random text of its own, to its entry for this gateway.',
      );
    }
    const key = `${client}\n${topic}`;
    const state = this.states.get(key) ?? this.fresh();
    this.states.delete(key);
    this.states.set(key, state);
    for (const [oldest, old] of this.states) {
      if (this.states.size <= LIMITS.recordings.max) break;
      this.states.delete(oldest);
      this.letGo(old);
    }
    return state;
  }
}
