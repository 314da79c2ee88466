// Shows the scene of a canvas app as elements, so that all that reads a page reads it too. Nothing is added to the DOM.
import { all, matches, pathOf } from './elements.ts';
import { type Framework, frameworkAt, labelOf, type Native } from './frameworks.ts';

let framework: Framework | undefined;
const views = window.WeakMap && new window.WeakMap<Element>();

interface Frame {
  left: number;
  top: number;
  scaleX: number;
  scaleY: number;
}

const scene = {
  get documentElement(): Element | undefined {
    return canvasRoot();
  },
  querySelectorAll: (selector: string): Element[] => all(selector, canvasRoot()),
  defaultView: {
    get innerWidth(): number | undefined {
      return framework?.size().width;
    },
    get innerHeight(): number | undefined {
      return framework?.size().height;
    },
    getComputedStyle: (element: SceneElement): Style => element.look(),
  },
};

const read = (node: Native): ReturnType<Framework['read']> => (framework as Framework).read(node);

/** A poster can have a frame and a badge. */
const MOST_OF_POSTER = 3;

/** A node that began with a placeholder keeps that as its `src`, and gets another texture. */
function sourceOf({ texture, src }: Native): string | undefined {
  return [texture?.props?.src, src].filter((one) => typeof one === 'string')[0];
}

/** A renderer does not place what is off screen, so positions are added up here. Rotation is left out. */
function frameOf(node: Native): Frame {
  const outer = node.parent ? frameOf(node.parent) : { left: 0, top: 0, scaleX: 1, scaleY: 1 };
  const { x, y, width, height } = read(node);
  const { scaleX = 1, scaleY = 1, mountX = 0, mountY = 0, pivotX = 0.5, pivotY = 0.5 } = node;
  return {
    left: outer.left + outer.scaleX * (x + width * (pivotX * (1 - scaleX) - mountX)),
    top: outer.top + outer.scaleY * (y + height * (pivotY * (1 - scaleY) - mountY)),
    scaleX: outer.scaleX * scaleX,
    scaleY: outer.scaleY * scaleY,
  };
}

function around(boxes: Rect[]): Rect {
  const edge = (pick: (...values: number[]) => number, side: keyof Rect): number =>
    boxes.reduce((value, box) => pick(value, box[side]), (boxes[0] as Rect)[side]);
  return {
    left: edge(Math.min, 'left'),
    top: edge(Math.min, 'top'),
    right: edge(Math.max, 'right'),
    bottom: edge(Math.max, 'bottom'),
  };
}

class SceneElement {
  readonly nodeType = 1;
  readonly ownerDocument = scene;

  constructor(private readonly node: Native) {}

  get tagName(): string {
    return read(this.node).text ? 'TEXT' : 'VIEW';
  }

  get parentNode(): Element | null {
    return this.node.parent ? viewOf(this.node.parent) : null;
  }

  get childNodes(): object[] {
    const { text } = read(this.node);
    const inner: object[] = this.node.children.map(viewOf);
    return text ? [{ nodeType: 3, nodeValue: text } as object].concat(inner) : inner;
  }

  get textContent(): string {
    return read(this.node).text + this.node.children.map((child: Native) => viewOf(child).textContent).join('');
  }

  getAttribute(name: string): string | null {
    if (name === 'aria-label') return this.label() ?? null;
    return name === 'class' && this.node.children.length > 0 ? 'group' : null;
  }

  getBoundingClientRect(): Rect {
    const { left, top, scaleX, scaleY } = frameOf(this.node);
    const { text, fontSize, width, height } = read(this.node);
    // Text has no size until it has been drawn.
    const right = left + scaleX * (width || (text ? (text.length * fontSize) / 2 : 0));
    const bottom = top + scaleY * (height || (text ? fontSize : 0));
    const isFlat = right === left || bottom === top;
    if (!isFlat || this.node.children.length === 0) return { left, top, right, bottom };
    return around(this.node.children.map((child: Native) => viewOf(child).getBoundingClientRect()));
  }

  matches(selector: string): boolean {
    return selector.indexOf('view >') === 0 && selector === pathOf(viewOf(this.node));
  }

  querySelectorAll(selector: string): Element[] {
    const found: Element[] = [];
    const visit = (node: Native): void => {
      if (selector === '*' || viewOf(node).tagName === selector) found.push(viewOf(node));
      node.children.forEach(visit);
    };
    if (/^(\*|VIEW|TEXT)$/.test(selector)) this.node.children.forEach(visit);
    else if (selector.indexOf('view >') === 0) {
      const places = selector.match(/\d+/g) ?? [];
      const node = places.reduce((above: Native, place) => above?.children[Number(place) - 1], this.node);
      if (node && matches(viewOf(node), selector)) found.push(viewOf(node));
    }
    return found;
  }

  /** Only for a picture with no other words, such as a poster. A list of them is not called after its own title. */
  private label(): string | undefined {
    const label = labelOf(framework?.ownerOf(this.node));
    const count = (node: Native): number =>
      read(node).text && read(node).text !== label
        ? Infinity
        : node.children.reduce((sum: number, one: Native) => sum + count(one), sourceOf(node) ? 1 : 0);
    const pictures = label ? count(this.node) : 0;
    return pictures > 0 && pictures <= MOST_OF_POSTER ? label : undefined;
  }

  look(): Style {
    const { alpha, fill, isPlain, tint, fontSize, width, height } = read(this.node);
    const overflow = this.node.clipping ? 'hidden' : 'visible';
    const { zIndex = 0 } = this.node;
    const src = sourceOf(this.node);
    return {
      display: 'block',
      visibility: 'visible',
      position: 'relative',
      transform: 'none',
      opacity: String(alpha),
      zIndex: String(zIndex),
      overflowX: overflow,
      overflowY: overflow,
      fontSize: String(fontSize),
      fontFamily: '',
      backgroundColor: `rgba(0, 0, 0, ${width && height && isPlain ? fill : 0})`,
      backgroundSize: width && height && isPlain && fill === 0 && tint >= 0.9 ? '100% 100%' : '0px 0px',
      backgroundImage: src ? `url(${src})` : 'none',
    };
  }
}

function viewOf(node: Native): Element {
  const view = views?.get(node) ?? (new SceneElement(node) as unknown as Element);
  views?.set(node, view);
  return view;
}

export function canvasRoot(): Element | undefined {
  return framework && viewOf(framework.root());
}

export function canvasFocus(): Element | undefined {
  const node = framework?.focused();
  return node?.parent ? viewOf(node) : undefined;
}

export function largeCanvases(): Element[] {
  return all('canvas').filter((canvas) => {
    const { left, right } = canvas.getBoundingClientRect();
    return right - left > window.innerWidth / 3;
  });
}

/** The canvas on which the scene is drawn, if that can be told. */
export function sceneCanvas(): Element | undefined {
  const large = framework ? largeCanvases() : [];
  return large.length === 1 ? large[0] : large.filter((one) => one === framework?.canvas())[0];
}

/** Whether a canvas fills much of the screen, and its framework is yet to be found. */
export function wantsFramework(): boolean {
  return !framework && largeCanvases().length > 0;
}

/** `objects` are all that the page has. */
export function adoptFramework(objects: Native[]): void {
  for (let at = 0; at < objects.length && !framework; at++) {
    try {
      framework = frameworkAt(objects[at]);
    } catch {
      // Some objects throw when they are looked at, such as the window of another origin.
    }
  }
}
