// Lantern, a small TV app in ES5. README.md lists the faults that its query string can switch on.
(function () {
  var KEYS = {
    37: 'left',
    38: 'up',
    39: 'right',
    40: 'down',
    13: 'enter',
    8: 'back',
    27: 'back',
    461: 'back',
    10009: 'back',
    415: 'play',
    19: 'pause',
    10252: 'toggle',
    413: 'stop'
  };
  var SECTIONS = ['Home', 'Series', 'My List', 'Settings'];
  var LONG_PRESS_MS = 700;
  var CARD_REM = 18.4;
  var RAIL_REM = 15.6;

  var films = [];
  var myList = [];
  var rails = [];
  var leaked = [];
  var entries, options, choices, focused, video, playing, holdTimer;
  var at = { zone: 'nav', section: 0, entry: 0, rail: 0, option: 0, choice: 0 };
  var deafUntil = 0;

  function query(name) {
    var found = new RegExp('[?&]' + name + '=([^&]*)').exec(location.search);
    return found ? decodeURIComponent(found[1]) : '';
  }

  function hasBug(name) {
    return query('bug').split(',').indexOf(name) >= 0;
  }

  function byId(id) {
    return document.getElementById(id);
  }

  function add(parent, className, text, tag) {
    var element = parent.appendChild(document.createElement(tag || 'div'));
    element.className = className;
    element.textContent = text || '';
    return element;
  }

  function within(index, list) {
    return Math.max(0, Math.min(list.length - 1, index));
  }

  function request(method, path, body, done) {
    var xhr = new XMLHttpRequest();
    xhr.open(method, path);
    if (body) xhr.setRequestHeader('Content-Type', 'application/json');
    xhr.onload = function () {
      if (xhr.status >= 400) console.error(method + ' ' + path + ' answered ' + xhr.status);
      else if (done) done(JSON.parse(xhr.responseText));
    };
    xhr.send(body ? JSON.stringify(body) : null);
  }

  function track(event, film) {
    request('POST', '/events', hasBug('no-film-id') ? { event: event } : { event: event, filmId: film.id });
  }

  // Drawing

  function drawCard(parent, film) {
    var card = add(parent, 'card');
    var hue = (film.id * 47) % 360;
    var size = 2.4 + (film.id % 3);
    card.setAttribute('data-testid', 'film-' + film.id);
    card.style.background = 'linear-gradient(hsl(' + hue + ', 55%, 30%), hsl(' + (hue + 50) + ', 70%, 56%))';
    add(card, 'sun').style.cssText =
      'top: 1.8rem; left: ' + (2 + ((film.id * 7) % 10)) + 'rem; width: ' + size + 'rem; height: ' + size + 'rem';
    add(card, 'hill').style.left = -10 + (film.id % 4) + 'rem';
    add(card, 'hill').style.left = 2 + (film.id % 5) + 'rem';
    add(card, 'title', film.title);
    return card;
  }

  function drawRails(list, onlyTitle) {
    var byTitle = {};
    rails = [];
    byId('rails').textContent = '';
    list.forEach(function (film) {
      var title = onlyTitle || film.rail;
      if (!byTitle[title]) {
        var element = add(byId('rails'), 'rail');
        add(element, 'rail-title', title);
        byTitle[title] = { strip: add(element, 'cards'), cards: [], films: [], column: 0 };
        rails.push(byTitle[title]);
      }
      byTitle[title].cards.push(drawCard(byTitle[title].strip, film));
      byTitle[title].films.push(film);
    });
  }

  function drawHero(title, facts, plot) {
    var hero = byId('hero');
    hero.textContent = '';
    add(hero, '', title, 'h1');
    add(hero, 'facts', facts);
    add(hero, 'plot', plot);
  }

  function currentFilm() {
    return rails[at.rail].films[rails[at.rail].column];
  }

  function focusedCard() {
    var rail = rails[at.rail];
    var film = currentFilm();
    rail.strip.style.left = -Math.max(0, rail.column - 2) * CARD_REM + 'rem';
    byId('rails').style.top = -Math.max(0, at.rail - 1) * RAIL_REM + 'rem';
    drawHero(film.title, film.year + ' · ' + film.genre + ' · ' + film.minutes + ' min', film.plot);
    return rail.cards[rail.column];
  }

  function focusOn(zone) {
    at.zone = zone;
    var inZone = { nav: entries[at.entry], settings: options[at.option], player: byId('toggle') };
    var element = zone === 'rails' ? focusedCard() : zone === 'dialog' ? choices[at.choice] : inZone[zone];
    if (element === focused) return;
    if (focused) focused.classList.remove('is-focused');
    element.classList.add('is-focused');
    focused = element;
    deafUntil = Date.now() + Number(query('deaf'));
  }

  function showScreen(id) {
    ['browse', 'settings', 'player'].forEach(function (one) {
      byId(one).hidden = one !== id;
    });
    byId('nav').hidden = id === 'player';
  }

  // What the viewer can do

  function openSection(index) {
    var name = SECTIONS[index];
    entries[at.section].classList.remove('is-open');
    entries[index].classList.add('is-open');
    at.section = index;
    at.rail = 0;
    showScreen(name === 'Settings' ? 'settings' : 'browse');
    if (name === 'Settings') return focusOn('settings');
    byId('browse').className = 'screen screen-' + name.toLowerCase().replace(' ', '-');
    if (name === 'My List') drawRails(myList, name);
    else
      drawRails(
        films.filter(function (film) {
          return film.section === name;
        })
      );
    if (rails.length === 0) drawHero(name, '', 'Nothing here yet. Hold OK on a film to add it.');
    focusOn(rails.length > 0 ? 'rails' : 'nav');
  }

  function enterMenu() {
    at.entry = at.section;
    focusOn('nav');
  }

  function play(film) {
    playing = film;
    showScreen('player');
    byId('playing').textContent = film.title;
    byId('progress').style.width = 0;
    video = add(byId('stage'), '', '', 'video');
    video.muted = video.loop = true;
    video.src = hasBug('broken-video') ? 'missing.webm' : 'film.webm';
    video.addEventListener('timeupdate', function (event) {
      byId('progress').style.width = (100 * event.target.currentTime) / event.target.duration + '%';
    });
    byId('notice').textContent = video.play ? '' : 'This TV cannot play video.';
    setPaused(false);
    focusOn('player');
    console.log('Playing ' + film.title);
    if (!hasBug('no-event')) track('play', hasBug('wrong-film') ? films[0] : film);
    if (hasBug('double-event')) track('play', film);
    if (hasBug('throw')) throw new Error('The licence of film ' + film.id + ' is missing');
  }

  function setPaused(isPaused) {
    byId('toggle').textContent = isPaused ? 'Play' : 'Pause';
    if (!video.play || hasBug('stall')) return;
    var started = isPaused ? video.pause() : video.play();
    if (started)
      started.then(null, function (error) {
        console.warn('Playback did not start: ' + error.name);
      });
  }

  function LeakedPlayer(element) {
    this.element = element;
    this.frames = new Array(20000).join('x').split('');
  }

  function stop() {
    setPaused(true);
    byId('stage').removeChild(video);
    if (hasBug('leak')) leaked.push(new LeakedPlayer(video));
    video = null;
    track('stop', playing);
    showScreen('browse');
    focusOn('rails');
  }

  function openDialog() {
    var film = currentFilm();
    var dialog = byId('dialog');
    dialog.textContent = '';
    add(dialog, '', film.title, 'h1');
    choices = ['Play', 'Add to My List', 'Close'].map(function (label) {
      return add(dialog, 'button', label);
    });
    at.choice = 0;
    byId('shade').hidden = false;
    focusOn('dialog');
  }

  function closeDialog(choice) {
    var film = currentFilm();
    byId('shade').hidden = true;
    focusOn('rails');
    if (choice === 0) play(film);
    if (choice !== 1 || myList.indexOf(film) >= 0) return;
    myList.push(film);
    track('add-to-list', film);
  }

  // Keys

  var ZONES = {
    nav: function (key, step) {
      at.entry = within(at.entry + step, entries);
      if (key === 'enter') openSection(at.entry);
      else if (key !== 'right') focusOn('nav');
      else if (SECTIONS[at.section] === 'Settings') focusOn('settings');
      else if (rails.length > 0) focusOn('rails');
    },
    rails: function (key, step) {
      var rail = rails[at.rail];
      if (key === 'enter') return play(currentFilm());
      if (key === 'hold') return openDialog();
      if (key === 'back' || (key === 'left' && rail.column === 0)) return enterMenu();
      rail.column = within(rail.column + (key === 'right') - (key === 'left'), rail.cards);
      at.rail = within(at.rail + step, rails);
      focusOn('rails');
    },
    settings: function (key, step) {
      if (key === 'left' || key === 'back') return enterMenu();
      at.option = within(at.option + step, options);
      var option = options[at.option];
      if (key === 'enter')
        option.textContent = option.textContent.replace(/o(n|ff)$/, /on$/.test(option.textContent) ? 'off' : 'on');
      focusOn('settings');
    },
    dialog: function (key, step) {
      if (key === 'enter' || key === 'back') return closeDialog(key === 'enter' ? at.choice : -1);
      at.choice = within(at.choice + step, choices);
      focusOn('dialog');
    },
    player: function (key) {
      if (key === 'back' || key === 'stop') stop();
      else if (key === 'enter' || key === 'toggle') setPaused(byId('toggle').textContent === 'Pause');
      else if (key === 'play' || key === 'pause') setPaused(key === 'pause');
    }
  };

  function layOutEveryCardAgain() {
    var width = 0;
    for (var until = Date.now() + 120; Date.now() < until; )
      for (var card = 0; card < 100000; card++) width = (width + card * CARD_REM) % 1920;
    return width;
  }

  function act(key) {
    if (hasBug('jank')) layOutEveryCardAgain();
    ZONES[at.zone](key, (key === 'down') - (key === 'up'));
  }

  function take(key) {
    if (Date.now() < deafUntil) return;
    if (query('late'))
      setTimeout(
        function () {
          act(key);
        },
        Number(query('late'))
      );
    else act(key);
  }

  // OK acts when it is let go, because holding it means something else.
  function onKeyDown(event) {
    var key = KEYS[event.keyCode];
    if (!key) return;
    event.preventDefault();
    if (key !== 'enter') take(key);
    else if (holdTimer === undefined) {
      holdTimer = setTimeout(function () {
        if (at.zone !== 'rails') return;
        holdTimer = null;
        take('hold');
      }, LONG_PRESS_MS);
    }
  }

  function onKeyUp(event) {
    if (KEYS[event.keyCode] !== 'enter') return;
    var wasShort = Boolean(holdTimer);
    clearTimeout(holdTimer);
    holdTimer = undefined;
    if (wasShort) take('enter');
  }

  function fitScreen() {
    document.documentElement.style.fontSize = window.innerWidth / 100 + 'px';
  }

  function start(answer) {
    films = answer;
    byId('spinner').hidden = true;
    openSection(0);
    document.addEventListener('keydown', onKeyDown);
    document.addEventListener('keyup', onKeyUp);
    console.info('Lantern is ready with ' + films.length + ' films');
  }

  fitScreen();
  window.addEventListener('resize', fitScreen);
  entries = SECTIONS.map(function (name) {
    var entry = add(byId('nav'), 'entry');
    add(entry, 'label', name, 'span');
    return entry;
  });
  options = ['Subtitles: off', 'Autoplay: on', 'Audio description: off'].map(function (label) {
    return add(byId('options'), 'button', label);
  });
  if (window.tizen)
    window.tizen.tvinputdevice.registerKeyBatch(['MediaPlay', 'MediaPause', 'MediaPlayPause', 'MediaStop']);
  setTimeout(
    function () {
      request('GET', hasBug('no-boot') ? '/api/broken' : '/api/films', null, start);
    },
    Number(query('boot'))
  );
})();
