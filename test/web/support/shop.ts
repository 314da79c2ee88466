// A small shop that draws itself from its API, with the untidy habits of real apps. `shop.bug` switches a fault on,
// and `shop.withBug(bug)` gives another address at which the same shop has that fault.
import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { serveHttp } from '../../support/web.ts';
import { office } from './office.ts';

/** The clock must tick between any two looks of a recording. In a replay, that would only cost time. */
const scriptOf = ({ isRecording }) => `
const api = (method, path, body) => fetch('/api' + path, { method, body: body && JSON.stringify(body) }).then((answer) => answer.json());
const text = (value) => String(value).replace(/[&<"]/g, (mark) => '&#' + mark.charCodeAt(0) + ';');
setInterval(() => { clock.textContent = new Date().toISOString(); tip.textContent = ['Free returns', 'Gift cards', 'New mugs'][Date.now() % 3]; }, ${isRecording ? 70 : 700});
fetch('/api/collect', { method: 'POST', body: 'seen' });`;

/** A GET of these is not to be repeated: by its subject, by a word, and by the secret in its answer. */
const WITH_EFFECT = ['/ticket', '/motto/sign_out', '/motto/lease'];

const PAGES = {
  '/order': (
    { renamed },
    _shop,
    code = randomUUID()
      .slice(0, 13)
      .replace(/\d/g, (digit) => 'ghijklmnop'[digit]),
  ) => `<h1>New order (${code})</h1><input aria-label="Reference" value="${code}"><input id="input-${Math.floor(Math.random() * 9000 + 1000)}" placeholder="Gift message">
    <label>Size <select id="size"><option value="${randomUUID()}">Small<option value="${randomUUID()}">Large</select></label>
    <button id="place">${renamed ? 'Buy' : 'Place order'}</button><p role="status" id="said"></p>
    <script>place.onclick = async () => {
      const { id } = await api('POST', '/orders', { message: document.querySelector('[placeholder]').value, size: size.selectedOptions[0].text });
      said.innerHTML = location.hash ? 'Thank you.' : 'Thank you. Your order is <b>' + id + '</b>';
    };</script>`,
  '/track':
    () => `<h1>Track an order</h1><label>Order number <input id="number"></label><button id="find">Find</button><div id="out"></div>
    <script>document.getElementById('find').onclick = async () => {
      const { state, message } = await api('GET', '/orders/' + number.value);
      out.innerHTML = '<p>It is <b>' + state + '</b></p><p>' + text(message) + '</p><a href="/export">Export</a>';
    };</script>`,
  '/notes':
    () => `<h1>Notes</h1><input id="note" aria-label="Note title"><p role="status" id="said"></p><ul id="list"></ul>
    <script>const draw = async () => {
      list.innerHTML = (await api('GET', '/notes')).map(({ id, title }) => '<li><span>' + text(title) + '</span> <small>just now</small> <button data-id="' + id + '">Delete</button>').join('');
    };
    note.onkeydown = ({ key }) => key === 'Enter' && api('POST', '/notes', { title: note.value }).then(() => { note.value = ''; draw(); });
    list.onclick = ({ target }) => target.dataset.id && confirm('Delete this note?') && api('DELETE', '/notes/' + target.dataset.id).then(() => {
      said.textContent = 'Deleted: ' + target.parentNode.firstChild.textContent;
      draw();
    });
    draw();</script>`,
  '/profile': (
    { renamed, removed },
    { bio },
  ) => `<h1>Profile</h1><label>${renamed ? 'About you' : 'Bio'} <textarea id="bio">${bio}</textarea></label>
    <div class="actions">${removed ? '' : `<button class="btn" onclick="save()">${renamed ? 'Apply' : 'Save'}</button>`}
    <button class="btn" onclick="api('POST', '/publish', {})">Publish</button></div><p class="toast" id="toast"></p>
    <script>const save = () => api('PUT', '/profile', { bio: bio.value }).then(() => { toast.textContent = 'Saved'; });</script>
    <script>legacyWidget.start()</script>`,
  '/orders': (_flags, { orders }) =>
    `<h1>Orders</h1><table>${[...orders.values()].map(({ id, message, state }) => `<tr><td>${id}<td>${message}<td><img alt="${state}" width=9 height=9>`).join('')}</table>`,
  '/stock': ({
    unfiltered,
    empty,
  }) => `<h1>Stock</h1><input type="search" aria-label="Search"><p id="count"></p><ul id="items"></ul>
    <script>const show = (term) => {
      const found = ['Blue mug', 'Tea pot', 'Red mug', 'Old pot'].filter((name) => ${empty} ? !term : ${unfiltered} || name.toLowerCase().includes(term));
      [items.innerHTML, count.textContent] = [found.map((name) => '<li>' + name).join(''), '(' + found.length + ' total)'];
    };
    document.querySelector('input').oninput = ({ target }) => show(target.value);
    show('');</script>`,
  '/shifts': (
    { unsent },
    { isRecording },
  ) => `<h1>Shifts</h1><input id="job" aria-label="Job title"><input id="hours" aria-label="Hours">
    <label>Kind <select id="kind"><option>Packing<option>Driving</select></label>
    <label><input type="checkbox" id="overtime"> Overtime</label><button id="book">Book</button><table id="list"></table><p role="alert" id="late"></p>
    <script>const draw = async () => {
      list.innerHTML = (await api('GET', '/shifts')).map(({ id, job, hours, kind }) =>
        '<tr><td>' + text(job) + '<td>' + Math.floor(hours) + ':' + String(hours % 1 * 60).padStart(2, '0') + '<td>' + kind + '<td><button data-id="' + id + '">Delete</button>').join('');
    };
    book.onclick = () => api('POST', '/shifts', { job: job.value, hours: hours.value, kind: kind.value, paid: true, isOvertime: overtime.checked && !${unsent} }).then(draw);
    list.onclick = ({ target }) => target.dataset.id && confirm('Delete this shift?') && api('DELETE', '/shifts/' + target.dataset.id).then(draw).then(async () => {
      // A poll that came too late, on the day of the recording only.
      if (${isRecording} && (await fetch('/api/late')).status === 404) late.textContent = 'Error: shift not found';
    });
    draw();</script>`,
  '/motto': () => `<h1>Motto</h1><input id="motto" aria-label="Motto"><button id="keep">Keep</button><p id="shown"></p>
    <script>api('GET', '/motto').then((shop) => { shown.textContent = shop.motto; });
    for (const path of ${JSON.stringify(WITH_EFFECT)}) api('GET', path);
    keep.onclick = () => api('PUT', '/motto', { motto: motto.value }).then(() => { shown.textContent = motto.value; });</script>`,
  // It draws from its own memory, also after a change of route, and its API takes no cookies.
  '/chores': () => `<h1>Chores</h1><div id="view"></div>
    <script>let chores;
    const send = (method, id, body) => fetch('/api/chores/' + id, { method, headers: { authorization: 'Bearer shop' }, body: JSON.stringify(body) }).then((answer) => answer.json());
    const draw = onhashchange = () => {
      const chore = chores.find(({ id }) => location.hash === '#/chore/' + id);
      view.innerHTML = chore
        ? '<h2>' + text(chore.title) + '</h2><p>Status: ' + chore.state + '</p><button data-qa="finish" data-testid="other">Finish</button>' +
          '<label><input type="checkbox" id="weekly"' + (chore.weekly ? ' checked' : '') + '> Weekly</label><input id="tag" aria-label="Tag"><i>' + text(chore.tag ?? '') + '</i><button id="drop">Delete</button>'
        : '<input id="chore" aria-label="Chore title"><ul>' + chores.map(({ title, tag = '' }) => '<li>' + text(title + ' ' + tag)).join('') + '</ul>';
      const change = (part) => send('PATCH', chore.id, part).then(() => { Object.assign(chore, part); draw(); });
      view.onkeydown = async ({ key, target }) => {
        if (key !== 'Enter') return;
        if (chore) return change({ tag: target.value });
        const made = { title: target.value, state: 'Open' };
        chores.push({ ...made, id: (await send('POST', '', made)).id });
        location.hash = '#/chore/' + chores.at(-1).id;
      };
      view.onclick = ({ target }) => {
        if (target.dataset.qa) change({ state: 'Done' });
        if (target.id === 'weekly') change({ weekly: target.checked });
        if (target.id === 'drop') send('DELETE', chore.id).then(() => { chores.splice(chores.indexOf(chore), 1); location.hash = '#/'; });
      };
    };
    send('GET', '').then((all) => { chores = all; draw(); });</script>`,
  '/wishes': ({
    swallowed,
  }) => `<h1>What I am wishing for at 9:30 pm</h1><input id="wish" aria-label="Wish"><p id="list"></p>
    <script>list.textContent = localStorage.wish ?? '';
    wish.onchange = () => { list.textContent = wish.value; if (!${swallowed}) localStorage.wish = wish.value; wish.value = ''; };</script>`,
  '/contact':
    () => `<h1>Contact</h1><textarea id="letter" aria-label="Letter"></textarea><button id="post">Post</button><p role="status" id="said"></p>
    <script>post.onclick = () => api('POST', '/letters', { letter: letter.value }).then(() => { said.textContent = 'Sent'; });</script>`,
  '/plain': () => '<p>Welcome</p><button>Nothing</button>',
};

export async function startShop(space) {
  const shop = { bug: '', orders: new Map(), notes: [{ id: 1, title: 'Water the plants' }], bio: '', published: 0 };
  shop.shifts = [{ id: 1, job: 'Night round', hours: 2.5, kind: 'Driving' }];
  shop.effects = [];
  shop.chores = [];
  shop.office = office();
  let lastId = 1;
  const answerTo = (route, id, body, bug) => {
    if (route === 'POST orders') {
      const order = { ...body, id: randomUUID(), state: bug === 'rejected' ? 'Rejected' : 'Confirmed' };
      shop.orders.set(order.id, bug === 'lost message' ? { ...order, message: '' } : order);
      return order;
    }
    if (route === 'GET orders') return shop.orders.get(id);
    if (route === 'GET notes') return id ? shop.notes.find((note) => note.id === Number(id)) : shop.notes;
    if (route === 'POST notes') {
      // The author's id is the same number as the first note's own.
      shop.notes.push({ author: { id: 2 }, id: ++lastId, title: body.title });
      return shop.notes.at(-1);
    }
    if (route === 'DELETE notes' && bug !== 'swallowed')
      shop.notes = shop.notes.filter((note) => note.id !== Number(id));
    if (route === 'GET late') return undefined;
    if (route === 'GET shifts') return shop.shifts;
    if (route === 'POST shifts')
      shop.shifts.push({
        ...body,
        id: ++lastId,
        ...{ 'wrong hours': { hours: 2 }, 'wrong kind': { kind: 'Packing' } }[bug],
      });
    if (route === 'DELETE shifts' && bug !== 'swallowed')
      shop.shifts = shop.shifts.filter((shift) => shift.id !== Number(id));
    if (route === 'GET motto' && id === 'lease') return { accessToken: randomUUID() };
    if (route === 'GET motto') return { motto: shop.motto ?? '' };
    if (route === 'PUT motto' && bug !== 'swallowed') shop.motto = body.motto;
    if (route === 'GET chores') return shop.chores;
    if (route === 'POST chores') {
      shop.chores.push({ ...body, ...(bug === 'lost title' && { title: '' }), id: ++lastId });
      return { id: lastId };
    }
    const chore = shop.chores.find((one) => one.id === Number(id));
    if (route === 'PATCH chores' && bug !== `lost ${Object.keys(body)}`) Object.assign(chore ?? {}, body);
    if (route === 'DELETE chores' && bug !== 'swallowed') shop.chores = shop.chores.filter((one) => one !== chore);
    if (route === 'PUT profile' && bug !== 'swallowed') shop.bio = body.bio;
    if (route === 'POST publish') shop.published++;
    return {};
  };
  const serve = async (request, response, bug = shop.bug) => {
    const [, api, name, id] = request.url.split('/');
    if (api.startsWith('office')) return shop.office.serve(request, response, bug);
    if (api === 'api') {
      if (shop.isRecording) shop.effects.push(...WITH_EFFECT.filter((path) => request.url === `/api${path}`));
      const body = /^P/.test(request.method) && name !== 'collect' ? await json(request) : undefined;
      const answer = answerTo(`${request.method} ${name}`, id, body, bug);
      return response
        .writeHead(answer ? 200 : 404, { 'content-type': 'application/json' })
        .end(JSON.stringify(answer ?? {}));
    }
    if (api === 'export') {
      const headers = {
        'content-type': 'text/csv',
        'content-disposition': `attachment; filename="orders-${Date.now()}.csv"`,
      };
      if (bug === 'export') return response.writeHead(500).end('Sorry');
      return response
        .writeHead(200, headers)
        .end(`message\n${[...shop.orders.values()].map(({ message }) => message).join('\n')}`);
    }
    const page = PAGES[request.url]?.({ [bug]: true }, shop);
    const frame = `<!doctype html><link rel="icon" href="data:,"><header><span id="clock"></span> <span id="tip"></span></header><script>${scriptOf(shop)}</script>`;
    return response.writeHead(page ? 200 : 404, { 'content-type': 'text/html' }).end(`${frame}<main>${page}</main>`);
  };
  shop.withBug = (bug) => serveHttp(space, (request, response) => serve(request, response, bug));
  shop.url = await shop.withBug(undefined);
  return shop;
}
