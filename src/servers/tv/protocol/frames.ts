// The way into a frame. The inspector reaches its document whatever its origin, and code runs where its object is.
import { asObject, isObject, type JsonObject, objectsIn } from '../../../core/objects.ts';
import { withDeadline } from '../../../core/waiting.ts';
import { inspectorOf } from '../network/workers.ts';
import type { Connection } from './connection.ts';
import { ProtocolError } from './errors.ts';

/** An advert that hangs must not hold up the case. */
const FRAME_MS = 3000;

export type Send = (method: string, params?: JsonObject) => Promise<JsonObject>;

export interface Frame {
  send: Send;
  /** An object of the frame's. */
  objectId: string;
  /** Of all the objects that we hold in it. */
  objectGroup: string;
}

/** Before `DOM.describeNode`, an engine tells of a node only by events, as it opens the tree down to it. */
async function nodeInTree(connection: Connection, objectId: unknown): Promise<JsonObject> {
  const nodes: JsonObject[] = [];
  const note = (node: JsonObject): void => {
    nodes.push(node);
    [node.children, node.shadowRoots, node.contentDocument].flat().filter(isObject).forEach(note);
  };
  const stopListening = connection.on('DOM.setChildNodes', (event) => objectsIn(event.nodes).forEach(note));
  try {
    note(asObject((await connection.send('DOM.getDocument')).root));
    const { nodeId } = await connection.send('DOM.requestNode', { objectId });
    return nodes.find((node) => node.nodeId === nodeId) ?? {};
  } finally {
    stopListening();
  }
}

/** Undefined if the element holds no document, and `unread` if the engine gives no way to it. One at a time. */
export async function frameIn(
  connection: Connection,
  send: Send,
  element: JsonObject,
  objectGroup: string,
): Promise<Frame | 'unread' | undefined> {
  const node = await send('DOM.describeNode', { objectId: element.objectId }).then(
    (answer) => asObject(answer.node),
    (error: unknown) => {
      if (error instanceof ProtocolError && error.isUnknownMethod) return nodeInTree(connection, element.objectId);
      throw error;
    },
  );
  const opened = (way: Send, remote: unknown): Frame | 'unread' => {
    const { objectId } = asObject(remote);
    return typeof objectId === 'string' ? { send: way, objectId, objectGroup } : 'unread';
  };
  if (node.contentDocument) {
    const { nodeId, backendNodeId } = asObject(node.contentDocument);
    const { object } = await send('DOM.resolveNode', { ...(nodeId ? { nodeId } : { backendNodeId }), objectGroup });
    // Else the engine would go on telling of each change to that tree.
    if (nodeId) await connection.attempt('DOM.disable');
    return opened(send, object);
  }
  const apart = inspectorOf(connection, node.frameId);
  if (!apart) return node.frameId || !/^(object|embed)$/i.test(String(node.nodeName)) ? 'unread' : undefined;
  const late = (): string => `The frame did not answer within ${FRAME_MS} ms.`;
  const own: Send = async (method, params) => asObject(await withDeadline(apart(method, params), FRAME_MS, late));
  return opened(own, (await own('Runtime.evaluate', { expression: 'document', objectGroup })).result);
}
