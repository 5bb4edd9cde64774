/** A way to the game. */
interface Link {
  /** Gives the reply, also if that is a refusal. It throws only if there is none. */
  send(command: { command: string } & Record<string, unknown>): Promise<Envelope>;
  /** Hands over each batch of events for as long as the page is open. The first is empty. */
  listen(take: (events: GameEvent[]) => Promise<void>, fail: (error: Error) => void): Promise<void>;
}

/** A replay as the browser keeps it. */
interface StoredReplay extends KeptReplay {
  /** In base64. */
  file: string;
}

/** Every other command replies with the state. */
type Reply<Name> = Name extends keyof Replies ? Replies[Name] : State;
