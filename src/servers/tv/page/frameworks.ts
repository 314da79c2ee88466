// How each canvas framework keeps its focus and its tree. Minifiers leave these property names alone.

// biome-ignore lint/suspicious/noExplicitAny: the objects of a framework, which has no types here.
export type Native = any;

/** One node of a scene, in its parent's coordinates. */
export interface Drawn {
  x: number;
  y: number;
  width: number;
  height: number;
  alpha: number;
  /** How opaque its own fill is. */
  fill: number;
  /** How opaque the colour is with which its picture is drawn. */
  tint: number;
  /** No shader cuts a hole into it, as apps do to show a video. */
  isPlain: boolean;
  text: string;
  fontSize: number;
}

export interface Framework {
  root(): Native;
  focused(): Native;
  canvas(): Native;
  size(): { width: number; height: number };
  read(node: Native): Drawn;
  /** The app's own object that the node draws, if it has one. */
  ownerOf(node: Native): Native;
}

type NoteOwner = (node: Native, owner: Native) => void;

const owns = (object: Native, ...names: string[]): boolean =>
  names.every((name) => Object.prototype.hasOwnProperty.call(object, name));

function topOf(node: Native): Native {
  return node?.parent ? topOf(node.parent) : node;
}

/** Of its four corners. */
function leastAlpha({ color, colorTl = color, colorTr = color, colorBl = color, colorBr = color }: Native): number {
  return Math.min(colorTl & 0xff, colorTr & 0xff, colorBl & 0xff, colorBr & 0xff) / 255;
}

function hasHole(shader: Native): boolean {
  const effects: Native[] = shader?.props?.effects ?? [];
  return [shader?.shaderKey].concat(effects.map((effect) => effect?.type)).some((name) => /hole/i.test(name));
}

/** Blits and SolidTV draw with the renderer of Lightning 3. */
function onRenderer(root: () => Native, focused: () => Native, eachOwner: (note: NoteOwner) => void): Framework {
  const owners = window.WeakMap && new window.WeakMap<Native>();
  const noteAll = (node: Native): void => {
    owners?.set(node, owners.get(node) ?? null);
    node.children.forEach(noteAll);
  };
  return {
    root,
    focused,
    // The renderer's nodes do not lead back to the framework's, so its tree is walked when a new one is met.
    ownerOf(node) {
      if (owners?.get(node) === undefined) {
        eachOwner((drawn, owner) => drawn && owners?.set(drawn, owner));
        noteAll(topOf(node));
      }
      return owners?.get(node);
    },
    canvas: () => root().stage.options.canvas ?? root().stage.platform?.canvas,
    size: () => ({ width: root().stage.options.appWidth, height: root().stage.options.appHeight }),
    read(node) {
      const text = typeof node.text === 'string' ? node.text : '';
      return {
        x: node.x,
        y: node.y,
        width: node.w ?? node.width,
        height: node.h ?? node.height,
        alpha: node.alpha,
        fill: node.textRenderer || node.src ? 0 : leastAlpha(node),
        tint: leastAlpha(node),
        isPlain: !hasHole(node.shader),
        text,
        fontSize: node.fontSize,
      };
    },
  };
}

function blits(manager: Native): Framework | undefined {
  const partOf = (component: Native, part: string): Native => {
    const symbols: symbol[] = (Object as Native).getOwnPropertySymbols(component ?? {});
    const symbol = symbols.filter((one) => one.toString() === `Symbol(${part})`)[0];
    return symbol && component[symbol];
  };
  const nodeOf = (component: Native, part: string): Native => partOf(component, part)?.node;
  const appOf = (component: Native): Native =>
    partOf(component, 'parent') ? appOf(partOf(component, 'parent')) : component;
  const visit = (child: Native, note: NoteOwner): void => {
    if (!child || typeof child !== 'object' || child.node) return;
    const children: Native[] | undefined = partOf(child, 'children');
    if (children) note(nodeOf(child, 'holder'), partOf(child, 'props'));
    // A loop keeps its items in a plain object, by their keys.
    const isLoop = !children && Object.getPrototypeOf(child) === Object.prototype;
    for (const inner of children ?? (isLoop ? Object.keys(child).map((key) => child[key]) : [])) visit(inner, note);
  };
  // The app's own component has no holder.
  const top = topOf(nodeOf(manager.get(), 'holder') ?? nodeOf(manager.get(), 'wrapper'));
  return (
    top &&
    onRenderer(
      () => top,
      () => nodeOf(manager.get(), 'holder'),
      (note) => visit(appOf(manager.get()), note),
    )
  );
}

function solid(top: Native): Framework {
  const hasFocus = (node: Native): boolean => [].some.call(node._states ?? [], (state) => /^\$?focus$/.test(state));
  const innermost = (node: Native): Native => {
    const inner = node.children.filter(hasFocus)[0];
    // With `forwardStates`, a button hands its look of focus on to its icon and its label.
    return inner && !node.forwardStates ? innermost(inner) : node;
  };
  const visit = (node: Native, note: NoteOwner): void => {
    if (node.lng?.children) note(node.lng, node);
    for (const child of node.children ?? []) visit(child, note);
  };
  return onRenderer(
    () => top.lng,
    () => innermost(top).lng,
    (note) => visit(top, note),
  );
}

function lightning(app: Native): Framework {
  return {
    root: () => app,
    ownerOf: (node) => node,
    focused: () => app._focusPath?.slice(-1)[0],
    canvas: () => app.stage.getCanvas(),
    size: () => ({ width: app.stage.coordsWidth, height: app.stage.coordsHeight }),
    // Reading `text` would turn a node into one.
    read: (node) => ({
      x: node.finalX,
      y: node.finalY,
      width: node.finalW || node.renderWidth,
      height: node.finalH || node.renderHeight,
      alpha: node.visible ? node.alpha : 0,
      fill: node.rect ? (node.color >>> 24) / 255 : 0,
      tint: (node.color >>> 24) / 255,
      isPlain: !(node.shader && 'x' in node.shader && 'w' in node.shader),
      text: String(node.texture?.text ?? ''),
      fontSize: node.texture?.fontSize,
    }),
  };
}

/** What the app has a screen reader say of it, or else the title of the item that it was given to show. */
export function labelOf(owner: Native): string | undefined {
  const { announce, item, title } = owner ?? {};
  const names = [[].concat(announce)[0], item?.title, item?.name, title];
  return names.filter((name) => typeof name === 'string' && name !== '')[0];
}

/** The framework of which `object` is the heart, if it is one. */
export function frameworkAt(object: Native): Framework | undefined {
  if (owns(object, '_hold', 'get', 'set', 'input')) return blits(object);
  if (owns(object, 'lng', 'children') && !object.parent && object.lng.stage?.root === object.lng) return solid(object);
  if (owns(object, '_focusPath', 'stage') && object.stage.application === object) return lightning(object);
  return undefined;
}
