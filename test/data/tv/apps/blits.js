// Blits, drawn on a canvas: a menu, rails, a keyboard, settings, details and a dialog.
import Blits from '@lightningjs/blits';
import * as shop from './shop.js';

const WIDTH = shop.flags.look === 'wide' ? 300 : 220;

const Tile = Blits.Component('Tile', {
  template: `
    <Element :w="$item.w - 12" :h="$item.h - 12" :color="$$hasFocus ? '#cc5500' : '#333333'">
      ${
        shop.flags.look === 'posters'
          ? '<Element w="40" h="40" src="/poster.svg" />'
          : '<Text x="10" :y="$item.h - 48" size="20" :content="$item.label" />'
      }
    </Element>`,
  props: { item: {} },
  input: {
    enter() {
      this.item.select();
    },
  },
});

const Row = Blits.Component('Row', {
  template: `
    <Element>
      <Text size="26" :content="$row.name" />
      <Element :y="$row.name ? 40 : 0" w="1080" h="200" clipping="true">
        <Element :x.transition="{value: $shift, duration: 150}">
          <Tile :for="(item, index) in $row.items" :x="$index * $item.w" :item="$item" key="$item.key" :ref="'tile' + $index" />
        </Element>
      </Element>
    </Element>`,
  components: { Tile },
  props: { row: {} },
  state: () => ({ at: 0 }),
  computed: {
    shift() {
      return -Math.max(0, (this.at + 2) * this.row.items[0].w - 1080);
    },
  },
  hooks: {
    focus() {
      this.enter();
    },
  },
  methods: {
    enter() {
      this.$select(`tile${this.at}`).$focus();
    },
  },
  input: {
    left(event) {
      if (this.at === 0) return void this.$parent.$input(event);
      this.at--;
      this.enter();
    },
    right(event) {
      if (this.at === this.row.items.length - 1) return void this.$parent.$input(event);
      this.at++;
      this.enter();
    },
  },
});

const Rows = Blits.Component('Rows', {
  template: `
    <Element :y.transition="{value: $shift, duration: 150}">
      <Row :for="(row, index) in $rows" :y="$index * $step" :row="$row" key="$row.key" :ref="'row' + $index" />
    </Element>`,
  components: { Row },
  props: { rows: [], step: 70 },
  state: () => ({ at: 0 }),
  computed: {
    shift() {
      return -Math.max(0, (this.at + 1) * this.step - 620);
    },
  },
  methods: {
    enter(by = 0) {
      this.at = Math.max(0, Math.min(this.rows.length - 1, this.at + by));
      this.$select(`row${this.at}`)?.enter();
    },
  },
  input: {
    up() {
      this.enter(-1);
    },
    down() {
      this.enter(1);
    },
  },
});

const item = (label, select, w = 170, h = 64) => ({ label, title: label, key: label, select, w, h });
const row = (items, name = '') => ({ name, items, key: name || items[0].key });

const Cinema = Blits.Application({
  template: `
    <Element w="1280" h="720" color="#111111">
      <Rows y="20" x="10" ref="menu" :rows="$menu" />
      <Text x="20" y="660" size="20" :content="$now" />
      <Text x="200" y="20" size="30" :content="$note" />
      <Rows x="200" y="70" ref="Home" :rows="$rails" step="230" :show="$section === 'Home'" />
      <Rows x="200" y="70" ref="Search" :rows="$keys" :show="$section === 'Search'" />
      <Rows x="200" y="70" ref="Settings" :rows="$settings" :show="$section === 'Settings'" />
      <Element w="1280" h="720" color="#001122" :show="$title !== ''">
        <Text x="60" y="60" size="56" :content="$title" />
        <Text x="60" y="150" size="22" :content="$about" />
        <Rows x="60" y="220" ref="actions" :rows="$actions" />
        <Text x="60" y="320" size="22" :content="$message" />
      </Element>
      <Element w="1280" h="720" color="#00000099" :show="$isAsking">
        <Text x="480" y="400" size="30" :content="$price" />
        <Rows x="480" y="460" ref="answers" :rows="$answers" />
      </Element>
    </Element>`,
  components: { Rows },
  state: () => ({
    ...{ menu: [], rails: [], keys: [], settings: [], actions: [], answers: [] },
    ...{ section: 'Home', note: 'Loading…', title: '', message: '', isAsking: false },
    ...{ now: shop.clock(), about: shop.synopsis(), price: shop.PRICE },
  }),
  hooks: {
    async ready() {
      this.$setInterval(() => (this.now = shop.clock()), 1000);
      const films = await shop.loadFilms().catch(() => []);
      let [film, query] = [undefined, ''];
      const open = (chosen) => () => {
        film = shop.opened(films, chosen);
        [this.title, this.message] = [film.title, ''];
        this.go('actions');
      };
      const keyRows = () => [
        ...shop.KEYBOARD.map((keys) => row(keys.map((key) => item(key, press(key), key.length > 1 ? 170 : 70)))),
        ...shop.found(films, query).map((one) => row([item(one.title, open(one), 400)])),
      ];
      const press = (key) => () => {
        this.note = query = shop.typed(query, key);
        this.keys = keyRows();
      };
      const answer = (isYes) => () => {
        this.isAsking = false;
        if (isYes) this.message = shop.rent(film);
        this.go('actions');
      };
      const ask = () => {
        this.isAsking = !shop.has('nodialog');
        if (this.isAsking) this.go('answers');
      };
      const on = {};
      const flip = (name) => () => {
        on[name] = !shop.has('switch') && !on[name];
        this.settings = switches();
      };
      const switches = () =>
        ['Subtitles', 'Autoplay'].map((name) => row([{ ...item(`${name}: ${on[name] ? 'On' : 'Off'}`, flip(name), 400), key: name }]));
      const trailer = shop.flags.look === 'trailer' ? [item('Trailer', () => {})] : [];
      this.menu = shop.MENU.map((name) => row([item(name, () => (this.section = name))]));
      this.keys = keyRows();
      this.settings = switches();
      this.actions = [row([item('Play', () => {}), ...trailer, item('Rent', ask)])];
      this.answers = [row([item('Yes', answer(true)), item('No', answer(false))])];
      this.note = films.length > 0 ? '' : 'The films could not be loaded';
      const tiles = ({ name, films: own }) => row(own.map((one) => item(one.title, open(one), WIDTH, 180)), name);
      if (films.length > 0) this.rails = shop.railsOf(films).map(tiles);
      this.$setTimeout(() => this.go(films.length > 0 ? 'Home' : 'menu'), 50);
    },
  },
  methods: {
    go(name) {
      this.$select(name)?.enter();
    },
  },
  input: {
    left() {
      if (!this.title) this.go('menu');
    },
    right() {
      if (!this.title) this.go(this.section);
    },
    back() {
      if (this.isAsking || shop.has('back')) return;
      this.title = '';
      this.go(this.section);
    },
  },
});

Blits.Launch(Cinema, 'app', {
  ...{ w: 1280, h: 720, pixelRatio: 1, renderMode: shop.flags.look === 'webgl' ? 'webgl' : 'canvas' },
  ...{ defaultFont: 'sans-serif', maxFPS: 30 },
});
