// It is a module of its own to keep the others small, and so that they share what it has read.
import { adoptContexts, adoptLayers, nudge } from '../paint/canvases.ts';
import { edgesOf } from '../paint/edges.ts';
import { alphaOf, isUnknown } from '../paint/gradients.ts';
import { hasInkOf, isHollow, isInkless, isUnderClosedRoot, isWipedOut } from '../paint/hiding.ts';
import { isCut, partBox, pictureOf } from '../paint/pictures.ts';
import { pictureFiles } from '../paint/readings.ts';

export default {
  ...pictureFiles,
  adoptContexts,
  adoptLayers,
  nudge,
  alphaOf,
  edgesOf,
  isCut,
  hasInkOf,
  isHollow,
  isInkless,
  isUnderClosedRoot,
  isWipedOut,
  isUnknown,
  partBox,
  pictureOf,
};
