// The DOM that WebKit 538 and Chrome 38 have, as far as we use it. What came later is optional or left out, so that
// the type checker refuses a call that would break an old TV.

interface List<Item> {
  readonly length: number;
  readonly [index: number]: Item;
}

interface Event {
  readonly target: Node | null;
  readonly currentTarget: EventTarget | null;
  readonly type: string;
  keyCode?: number;
  readonly isTrusted?: boolean;
  readonly repeat?: boolean;
  readonly timeStamp: number;
  readonly defaultPrevented: boolean;
  initEvent(type: string, bubbles: boolean, cancelable: boolean): void;
}

interface EventTarget {
  addEventListener(type: string, listener: (event: Event) => void, capture: boolean): void;
  removeEventListener(type: string, listener: (event: Event) => void, capture: boolean): void;
  dispatchEvent(event: Event): boolean;
}

interface Node extends EventTarget {
  readonly nodeType: number;
  readonly nodeValue: string | null;
  readonly parentNode: Node | null;
  readonly childNodes: List<Node>;
  appendChild(child: Node): void;
  removeChild(child: Node): void;
  readonly assignedSlot?: Element | null;
  /** Of a shadow root. */
  readonly host?: Element;
}

interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

interface Scope extends Node {
  querySelectorAll(selector: string): List<Element>;
}

interface Element extends Scope {
  readonly tagName: string;
  readonly ownerDocument: Document;
  readonly shadowRoot?: (Scope & { activeElement: Element | null }) | null;
  readonly contentDocument?: Document | null;
  readonly form?: Element | null;
  readonly type?: string;
  readonly src?: string;
  readonly readOnly?: boolean;
  readonly checked?: boolean;
  readonly selected?: boolean;
  readonly clientLeft?: number;
  readonly clientTop?: number;
  value?: string;
  textContent: string;
  /** An SVG element has neither. */
  readonly innerText?: string;
  readonly offsetWidth?: number;
  readonly offsetHeight?: number;
  readonly style: { cssText: string };
  setAttribute(name: string, value: string): void;
  getAttribute(name: string): string | null;
  getBoundingClientRect(): Rect;
  readonly attachShadow?: unknown;
  assignedNodes?(): Node[];
  click?(): void;
  requestSubmit?(): void;
  matches?(selector: string): boolean;
  webkitMatchesSelector(selector: string): boolean;
}

interface MediaTrack {
  readonly language: string;
  readonly label: string;
  readonly enabled?: boolean;
  readonly mode?: string;
  readonly activeCues?: List<{ text: string }> | null;
}

interface VideoElement extends Element {
  readonly playbackRate: number;
  readonly audioTracks?: List<MediaTrack>;
  readonly textTracks?: List<MediaTrack>;
  readonly webkitDroppedFrameCount?: number;
  getVideoPlaybackQuality?(): { droppedVideoFrames: number };
  /** Missing where the engine was built without media. */
  readonly currentTime?: number;
  readonly duration: number;
  readonly paused: boolean;
  readonly ended: boolean;
  readonly loop: boolean;
  readonly muted: boolean;
  readonly readyState: number;
  readonly videoWidth: number;
  readonly videoHeight: number;
  readonly currentSrc: string;
  readonly error: { code: number; message?: string } | null;
}

interface Media extends VideoElement {
  readonly complete?: boolean;
  readonly naturalWidth?: number;
  readonly naturalHeight?: number;
  readonly poster?: string;
  readonly srcObject?: { getVideoTracks?: unknown } | null;
}

interface CanvasContext {
  readonly canvas: Element;
  drawImage(source: Element, x: number, y: number, width: number, height: number): void;
  getImageData(x: number, y: number, width: number, height: number): { data: List<number> };
  isPointInPath(path: object, x: number, y: number, rule: string): boolean;
  /** Of WebGL, which has none of the above. */
  getContextAttributes?(): { preserveDrawingBuffer?: boolean } | null;
}

interface Canvas extends Element {
  width: number;
  height: number;
  getContext(kind: '2d'): CanvasContext;
}

interface Point {
  x: number;
  y: number;
  matrixTransform(matrix: object): Point;
}

interface Shape extends Element {
  readonly ownerSVGElement?: { createSVGPoint(): Point } | null;
  getScreenCTM?(): { inverse(): object } | null;
  getBBox?(): { x: number; y: number; width: number; height: number };
  isPointInStroke?(point: Point): boolean;
}

interface Document extends Scope {
  readonly title: string;
  cookie: string;
  readonly readyState: string;
  readonly body: Element | null;
  readonly documentElement: Element;
  readonly activeElement: Element | null;
  readonly defaultView: Window;
  getElementById(id: string): Element | null;
  /** The scene of a canvas has neither. */
  createRange?(): {
    selectNodeContents(node: Node): void;
    setStartBefore(node: Node): void;
    setEndAfter(node: Node): void;
    getBoundingClientRect(): Rect | null;
  };
  elementFromPoint?(x: number, y: number): Element | null;
  createElement(tag: string): Element;
  createEvent(kind: string): Event;
  execCommand(command: string, showUi: boolean, value?: string): boolean;
}

type Borders = {
  readonly [Name in `border${'Left' | 'Top' | 'Right' | 'Bottom' | ''}${'Width' | 'Style' | 'Color'}`]?: string;
};

interface Style extends Borders {
  readonly borderTopLeftRadius?: string;
  readonly backfaceVisibility?: string;
  readonly boxShadow?: string;
  readonly clip?: string;
  readonly color?: string;
  readonly contain?: string;
  readonly contentVisibility?: string;
  readonly filter?: string;
  readonly textShadow?: string;
  readonly webkitTextFillColor?: string;
  readonly webkitTextStrokeWidth?: string;
  readonly boxSizing?: string;
  readonly outlineColor?: string;
  readonly outlineOffset?: string;
  readonly outlineStyle?: string;
  readonly outlineWidth?: string;
  readonly display: string;
  readonly content?: string;
  readonly backgroundImage: string;
  readonly backgroundSize?: string;
  readonly backgroundRepeat?: string;
  readonly backgroundColor: string;
  readonly objectFit?: string;
  readonly mixBlendMode?: string;
  readonly clipPath?: string;
  readonly webkitMaskImage?: string;
  readonly webkitMaskSize?: string;
  readonly webkitMaskPosition?: string;
  readonly webkitMaskRepeat?: string;
  readonly webkitMaskComposite?: string;
  readonly webkitBackgroundClip?: string;
  readonly backgroundPosition?: string;
  readonly objectPosition?: string;
  readonly backdropFilter?: string;
  readonly borderImageSource?: string;
  readonly borderImageSlice?: string;
  readonly fill?: string;
  readonly fillRule?: string;
  readonly fillOpacity?: string;
  readonly stroke?: string;
  readonly strokeOpacity?: string;
  readonly stopColor?: string;
  readonly stopOpacity?: string;
  readonly willChange?: string;
  readonly isolation?: string;
  readonly transformOrigin?: string;
  readonly left?: string;
  readonly right?: string;
  readonly top?: string;
  readonly bottom?: string;
  readonly width?: string;
  readonly height?: string;
  readonly marginLeft?: string;
  readonly marginTop?: string;
  readonly fontFamily: string;
  readonly fontSize: string;
  readonly zIndex: string;
  readonly pointerEvents?: string;
  readonly transform?: string;
  readonly webkitTransform?: string;
  readonly webkitTextSecurity?: string;
  readonly visibility: string;
  readonly opacity: string;
  readonly position: string;
  readonly overflowX: string;
  readonly overflowY: string;
}

interface AvPlay {
  getState(): string;
  getCurrentTime(): number | string;
  getDuration(): number | string;
  getCurrentStreamInfo(): { type: string; extra_info: string }[];
  getStreamingProperty(name: string): string;
}

interface WeakTable<Value> {
  get(key: object): Value | undefined;
  set(key: object, value: Value): void;
}

interface Storage {
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
  clear(): void;
}

interface SqlWork {
  executeSql(
    sql: string,
    values?: unknown[],
    onRows?: (work: SqlWork, result: { rows: { length: number; item(at: number): { name: string } } }) => void,
  ): void;
}

interface Window extends EventTarget {
  readonly document: Document;
  readonly parent: Window;
  readonly frameElement?: Element | null;
  readonly innerWidth: number;
  readonly innerHeight: number;
  readonly location: { readonly href: string; readonly pathname: string };
  readonly navigator: { readonly userAgent: string };
  readonly KeyboardEvent: new (type: string, init: object) => Event;
  readonly WeakMap?: new <Value>() => WeakTable<Value>;
  readonly Promise?: { resolve(): { then(run: () => void): void } };
  readonly Path2D?: new (path: string) => object;
  readonly WebGLRenderingContext?: unknown;
  readonly webapis?: { avplay?: AvPlay };
  readonly tizen?: { tvinputdevice?: Record<string, unknown> };
  readonly localStorage: Storage;
  readonly sessionStorage: Storage;
  readonly indexedDB?: { deleteDatabase(name: string): EventTarget };
  openDatabase?(
    name: string,
    version: string,
    title: string,
    size: number,
  ): {
    transaction(run: (work: SqlWork) => void, onError: () => void, onDone: () => void): void;
  };
  eval(code: string): unknown;
  getComputedStyle(element: Element, part?: string): Style | null;
  setTimeout(run: () => void, ms: number): number;
  clearTimeout(timer: number): void;
  requestAnimationFrame(run: () => void): number;
  cancelAnimationFrame(request: number): void;
  readonly performance?: { now?(): number };
}

interface MutationRecord {
  readonly target: Element;
  readonly attributeName: string | null;
  readonly oldValue: string | null;
}

declare class MutationObserver {
  constructor(callback: (records: MutationRecord[]) => void);
  observe(target: Node, options: object): void;
  takeRecords(): MutationRecord[];
  disconnect(): void;
}

declare const window: Window;
declare const document: Document;
