/** Something costly that is opened by its first user, shared by parallel ones, and opened anew after a failure. */
export class OnFirstUse<Value> {
  private opening: Promise<Value> | undefined;

  constructor(private readonly open: () => Promise<Value>) {}

  get(): Promise<Value> {
    this.opening ??= this.open().catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    });
    return this.opening;
  }

  /** The value if it was opened, so that closing need not open it. */
  async ifOpened(): Promise<Value | undefined> {
    return this.opening?.catch(() => undefined);
  }
}
