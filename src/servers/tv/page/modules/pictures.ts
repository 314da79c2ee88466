// It is a module of its own to keep the others small, and so that they share what it has read.
import { adoptContexts } from '../paint/canvases.ts';
import { alphaOf } from '../paint/gradients.ts';
import { isCut, partBox, pictureOf } from '../paint/pictures.ts';
import { pictureFiles } from '../paint/readings.ts';

export default { ...pictureFiles, adoptContexts, alphaOf, isCut, partBox, pictureOf };
