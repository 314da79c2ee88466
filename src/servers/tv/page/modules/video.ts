import type { PageModules } from '../api.ts';
import { adoptFramework, wantsFramework } from '../canvas.ts';
import { pictureReader } from '../picture-reader.ts';
import { playbackHistory, stopWatchingPlayback, watchPlayback } from '../playback.ts';
import { adoptPlayers, mainVideo, pictureOf, readPlayer, tracksOf, wantsPlayer } from '../players.ts';
import { showing, showsBehindPage } from '../sight.ts';
import { playerSources, stopWatchingSources, watchSources } from '../sources.ts';

export default {
  ...pictureReader,
  watch() {
    watchPlayback();
    watchSources();
  },
  dispose() {
    stopWatchingPlayback();
    stopWatchingSources();
  },
  sources: playerSources,
  history: () => playbackHistory() ?? null,
  wantsObjects: (withTracks) => (withTracks && wantsPlayer()) || (mainVideo() !== undefined && wantsFramework()),
  adopt(objects) {
    adoptPlayers(objects);
    adoptFramework(objects);
  },
  read() {
    const player = readPlayer();
    if (typeof player === 'string') return player;
    const picture = pictureOf(player);
    if (player.visible !== false) player.visible = picture ? showing([picture])[0] : showsBehindPage();
    return { ...player, ...tracksOf(player), ...playbackHistory() };
  },
} satisfies PageModules['video'];
