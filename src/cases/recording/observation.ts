// What a person sees on a screen. Pages write it, also those of old TVs, so this file holds only types.

/** A piece of text that shows. */
export interface Block {
  text: string;
  /** Its place in the page's tree, as steps with slashes between. */
  place: string;
  kind: 'text' | 'notice' | 'badge' | 'button' | 'link';
  /** An element says just this. */
  isWhole: boolean;
  /** It is a few words of a sentence, which is a block too. */
  isPart?: boolean | undefined;
  isHeading?: boolean | undefined;
  level?: number | undefined;
  isInDialog?: boolean | undefined;
  /** It is in the navigation, header or footer that frames every page. */
  isFrame?: boolean | undefined;
  /** On a TV: it is on the focused item, or on another like it. */
  isOnItem?: boolean | undefined;
}

export interface Observation {
  /** All the text that shows. */
  text: string;
  blocks: Block[];
  title?: string | undefined;
}
