// Which canvases have a layer of their own in the engine. One for WebGL always has, and one that is unused has none.
import { asObject, type JsonObject, objectsIn } from '../../../core/objects.ts';
import { poll } from '../../../core/waiting.ts';
import type { Connection } from './connection.ts';

const FRAME_MS = 1000;

/** As arguments for a call in the page. Undefined if the engine does not tell. `nudge` makes the page paint a frame. */
export async function layeredCanvases(
  connection: Connection,
  objectGroup: string,
  nudge: (isOn: boolean) => Promise<void>,
): Promise<JsonObject[] | undefined> {
  let layers: JsonObject[] = [];
  const stopListening = connection.on('LayerTree.layerTreeDidChange', (event) => {
    layers = objectsIn(event.layers);
  });
  try {
    if (!(await connection.attempt('LayerTree.enable'))) return undefined;
    await nudge(true);
    if (!(await poll(async () => layers.length > 0, Boolean, { timeoutMs: FRAME_MS, pauseMs: 10 }))) return undefined;
    const canvasOf = async ({ layerId, backendNodeId }: JsonObject): Promise<JsonObject[]> => {
      const reasons = await connection.attempt('LayerTree.compositingReasons', { layerId });
      if (reasons && !/canvas/i.test(JSON.stringify(reasons))) return [];
      const node = backendNodeId && (await connection.attempt('DOM.resolveNode', { backendNodeId, objectGroup }));
      return [{ objectId: asObject(asObject(node).object).objectId }];
    };
    const found = (await Promise.all(layers.filter(({ drawsContent }) => drawsContent).map(canvasOf))).flat();
    return found.every(({ objectId }) => objectId) ? found : undefined;
  } finally {
    stopListening();
    await connection.attempt('LayerTree.disable');
    await nudge(false);
  }
}
