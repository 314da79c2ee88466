// The `pictures` module, as the host hands it to each module that tells what is covered.
import type { PictureReader } from './api.ts';
import type Pictures from './modules/pictures.ts';

export let pictures: typeof Pictures;

export const pictureReader: PictureReader = {
  usePictures(given: typeof Pictures) {
    pictures = given;
  },
  unreadPictures: () => pictures.unreadPictures(),
};
