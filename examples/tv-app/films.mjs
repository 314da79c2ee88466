// An invented catalogue.
const RAILS = [
  [
    'Home',
    'Trending now',
    'Paper Moons|The Salt Road|Night Ferry|Amber Signal|Low Orbit|The Glass Orchard|Winter Radio|Copper Sky|A Quiet Engine|Harbour Lights|The Ninth Tide|Slow Comet|Fox and Furnace|Dust Choir|The Long Thaw|Neon Prairie|Lantern Street|Tin Kingdom|Second Sunrise|The Last Tram|Blue Meridian|Ash Garden|Hollow Peak|Midnight Almanac',
  ],
  [
    'Home',
    'New this week',
    'River of Keys|Small Thunder|The Map Room|Velvet Static|North of June|Iron Lullaby|Echo Valley Line|The Kite Maker',
  ],
  ['Home', 'Documentaries', 'Deep Kelp|How Bridges Sing|A Year of Bees|The Ice Library|Desert Clocks|City of Swifts'],
  ['Series', 'The Lighthouse Keepers', Array.from({ length: 12 }, (_, index) => `Episode ${index + 1}`).join('|')],
];
const GENRES = ['Drama', 'Adventure', 'Mystery', 'Comedy', 'Science fiction'];
const HEROES = [
  'A retired pilot',
  'A young mapmaker',
  'The last night porter',
  'A stubborn inventor',
  'An island doctor',
];
const PLOTS = [
  'follows a signal that nobody else can hear.',
  'has one night to return what the sea took.',
  'finds a town that is missing from every map.',
  'inherits a machine that predicts only the weather of yesterday.',
];

export const FILMS = RAILS.flatMap(([section, rail, titles]) =>
  titles.split('|').map((title) => ({ title, section, rail })),
).map((film, index) => ({
  id: index + 1,
  ...film,
  year: 2026 - ((index * 7) % 19),
  genre: film.rail === 'Documentaries' ? 'Documentary' : GENRES[index % GENRES.length],
  minutes: 84 + ((index * 13) % 50),
  plot: `${HEROES[(index * 2) % HEROES.length]} ${PLOTS[index % PLOTS.length]}`,
}));
