// It is a module of its own to keep the others small, and so that they share what it has read.
import { adoptContexts, adoptLayers, nudge } from '../paint/canvases.ts';
import { pictureFiles } from '../paint/readings.ts';
import { Survey } from '../paint/survey.ts';

export default { ...pictureFiles, adoptContexts, adoptLayers, nudge, Survey };
