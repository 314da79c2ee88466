import { UserError } from '../../../core/errors.ts';
import { quote } from '../../../core/text.ts';

const UNKNOWN_METHOD = -32601;

/** The engine's own refusal of a command. */
export class ProtocolError extends UserError {
  constructor(
    method: string,
    readonly code: number | undefined,
    readonly said: string,
  ) {
    const cure =
      code === UNKNOWN_METHOD
        ? 'It lacks that command, so use another device for this'
        : 'Call again, or launch with relaunch';
    super(`The engine refused ${method}: ${said.replace(/\.$/, '')}. ${cure}.`);
  }

  get isUnknownMethod(): boolean {
    return this.code === UNKNOWN_METHOD;
  }
}

export class DisconnectedError extends UserError {}

/** The app's doing. Any other error of a TV tool is the rig's or the caller's. */
export class AppError extends UserError {}

/** Code in the page threw, or its promise did not settle. */
export class PageError extends AppError {}

export class ReloadedError extends AppError {
  constructor() {
    super('The page reloaded or navigated during this call. Look at the state, then call again.');
  }
}

export interface Dialog {
  type: string;
  message: string;
}

export class DialogError extends AppError {
  constructor(readonly dialog: Dialog) {
    super(
      `The page is blocked by an open ${dialog.type}() dialog: ${quote(dialog.message)}. Press ENTER to accept it, or BACK to dismiss it.`,
    );
  }
}
