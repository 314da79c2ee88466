// The shop's back office, which the server draws: one path for all pages, a list that shows little of each record, and
// forms that are sent for a preview or for a file. The racks are drawn in direct answer to their forms.
import { buffer } from 'node:stream/consumers';

const SEEDS = [
  { id: 1, title: 'Tea pot', price: '14.50', state: 'Sold' },
  { id: 2, title: 'Blue mug', price: '14.50', state: 'Draft' },
];

const drawn = (notes) => `<p>${notes.replace(/\*\*(.+?)\*\*/g, '<b>$1</b>')}</p>`;

const formOf = ({
  id = '',
  title = '',
  price = '',
  stock = '',
  since = '',
  notes = '',
  tags = [],
  aisles = [],
  sheet = '',
}) => `
  <form method="post" action="?do=save&id=${id}" enctype="multipart/form-data" onsubmit="for (const one of chosen.options) one.selected = true">
  <label>Title <input name="title" value="${title}"></label><label>Price <input name="price" value="${price}"></label>
  <label>Stock <input name="stock" value="${stock && Number(stock).toFixed(1)}"></label><label>Since <input name="since" value="${since}"></label>
  <textarea name="notes" aria-label="Notes">${notes}</textarea><input name="reason" aria-label="Reason">
  <select id="offered" aria-label="Tags" multiple onchange="chosen.append(...this.selectedOptions)">${tags.length > 0 ? '' : '<option>Fragile'}</select>
  <select id="chosen" name="tags" multiple>${tags.map((tag) => `<option>${tag}`)}</select>
  <select aria-label="Aisles" name="aisles" multiple>${['North', 'East', 'West'].map((name, at) => `<option value="${at}" ${aisles.includes(String(at)) ? 'selected' : ''}>${name}`).join('')}</select>
  <label>Sheet <input type="file" name="sheet"></label><p>${sheet}</p>
  <button name="look" value="1">Try</button><button>Save</button></form>`;

const listOf = (
  wares,
  notice,
) => `${notice ? `<ul><li class="success">${notice}</ul>` : ''}<a href="?do=form">Add ware</a>
  <form method="post" action="?do=file"><table>${wares
    .map(
      ({ id, title, price, state }) =>
        `<tr><td><input type="checkbox" name="picked" value="${id}"><th><a href="?do=form&id=${id}">${title}</a><td>${price}<td class="state">${state}`,
    )
    .join('')}</table><button>Export</button></form>`;

const racksOf = (
  names,
) => `<form method="post" action="?do=rack"><input name="made" aria-label="Rack name"><button>Build</button></form>
  <table>${names.map((name) => `<tr><th>${name}<td><form method="post" action="?do=rack"><button name="gone" value="${name}">Remove</button></form>`).join('')}</table>`;

export function office() {
  const racks = new Set(['Window']);
  let wares = [...SEEDS];
  let lastId = wares.length;
  const notices = new Map();
  const serve = async (request, response, bug) => {
    const query = new URL(request.url, 'http://any').searchParams;
    const [action, id] = [query.get('do'), Number(query.get('id'))];
    const ware = wares.find((one) => one.id === id);
    const page = (title, body) =>
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(
          `<!doctype html><title>${title}</title><link rel="icon" href="data:,"><h1><a href="?">Corner shop</a></h1><h1>${title}</h1>${body}`,
        );
    const toList = (notice) => {
      notices.set(bug, notice);
      response.writeHead(303, { location: '?do=list' }).end();
    };
    if (request.method === 'GET') {
      if (action === 'form')
        return page('Ware', formOf(ware ?? {}) + (ware ? `<a href="?do=ask&id=${id}">Delete</a>` : ''));
      if (action === 'ask') return page('Sure?', `<p>${ware.title}</p><form method="post"><button>Yes</button></form>`);
      if (action === 'racks') return page('Racks', racksOf([...racks]));
      if (action === 'rack') return response.writeHead(405).end();
      page('Wares', listOf(wares, notices.get(bug)));
      return notices.delete(bug);
    }
    const form = await new Response(await buffer(request), { headers: request.headers }).formData();
    if (action === 'rack') {
      const [made, gone] = [form.get('made'), form.get('gone')];
      page('Racks', racksOf([...racks, ...(made ? [made] : [])].filter((name) => name !== gone)));
      if (made) return bug === 'uncommitted rack' || racks.add(made);
      return bug === 'uncommitted removal' || racks.delete(gone);
    }
    if (action === 'ask') {
      wares = wares.filter((one) => one !== ware);
      return toList('Deleted.');
    }
    if (action === 'file') {
      const rows = [...SEEDS, ...wares.filter((one) => form.getAll('picked').includes(String(one.id)))];
      return response
        .writeHead(200, { 'content-disposition': 'attachment; filename="wares.csv"', 'content-type': 'text/csv' })
        .end(rows.map(({ title, price }) => `${title},${price}`).join('\n'));
    }
    const sheet = form.get('sheet')?.name?.replace('.', '_x.');
    const given = { ...Object.fromEntries(form), tags: form.getAll('tags'), sheet };
    given.aisles = form.getAll('aisles').slice(0, bug === 'one aisle' ? 1 : undefined);
    if (form.has('look')) return page('Ware', drawn(given.notes) + formOf(given));
    const lost = /^lost (\w+)/.exec(bug ?? '')?.[1] ?? '';
    wares.push({ ...given, price: Number(given.price).toFixed(2), id: ++lastId, state: 'New', [lost]: undefined });
    return toList(`Added: ${given.title}`);
  };
  return { serve, titles: () => wares.map(({ title }) => title) };
}
