// Norigin never removes its mark. For marks written before we came, its React hook still knows which one counts.

interface Hook {
  memoizedState?: { current?: unknown; 0?: unknown } | null;
  queue?: { lastRenderedState?: unknown } | null;
  next?: Hook | null;
}

interface Fiber {
  memoizedState?: Hook | null;
  return?: Fiber | null;
}

const MOST_COMPONENTS = 8;

function fiberOf(element: Element): Fiber | undefined {
  const key = Object.keys(element).filter((name) => /^__react(Fiber|InternalInstance)\$/.test(name))[0];
  return key ? (element as unknown as Record<string, Fiber>)[key] : undefined;
}

/** `useFocusable` holds a ref to the element, then `focused`, then `hasFocusedChild`, then its key. */
function focusedIn(hook: Hook, element: Element): boolean | undefined {
  const focused = hook.next?.queue?.lastRenderedState;
  const hasFocusedChild = hook.next?.next?.queue?.lastRenderedState;
  const focusKey = hook.next?.next?.next?.memoizedState?.[0];
  const fits = hook.memoizedState?.current === element && typeof focusKey === 'string';
  return fits && typeof focused === 'boolean' && typeof hasFocusedChild === 'boolean' ? focused : undefined;
}

export function hasLostFocus(element: Element): boolean {
  let fiber: Fiber | null | undefined = fiberOf(element);
  for (let depth = 0; fiber && depth < MOST_COMPONENTS; depth++, fiber = fiber.return) {
    for (let hook = fiber.memoizedState; hook; hook = hook.next) {
      const focused = focusedIn(hook, element);
      if (focused !== undefined) return !focused;
    }
  }
  return false;
}
