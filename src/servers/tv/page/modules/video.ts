import type { PageModules } from '../api.ts';
import { adoptFramework, wantsFramework } from '../canvas.ts';
import { playbackHistory, stopWatchingPlayback, watchPlayback } from '../playback.ts';
import { adoptPlayers, mainVideo, pictureOf, readPlayer, tracksOf, wantsPlayer } from '../players.ts';
import { playerSources, stopWatchingSources, watchSources } from '../sources.ts';
import { pictureReader, showing } from '../survey.ts';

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
    if (player.visible) player.visible = showing([pictureOf(player) as Element])[0];
    return { ...player, ...tracksOf(player), ...playbackHistory() };
  },
} satisfies PageModules['video'];
