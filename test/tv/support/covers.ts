// What can lie over a text, and whether the text then is `shown`, `hidden` or `unsure`.
import { PNG } from 'pngjs';

const FULL = 'position:fixed;left:0;top:0;width:100%;height:100%;pointer-events:none';
const GIF = 'R0lGODlhAQABAIAAAAAAAP///yH5BAAAAAAALAAAAAABAAEAAAIBRAA7';
const CLEAR_GIF = GIF.replace('BAAAAAAAL', 'BAEAAAAAL');
const AVIF =
  'AAAAIGZ0eXBhdmlmAAAAAGF2aWZtaWYxbWlhZk1BMUIAAAD5bWV0YQAAAAAAAAAvaGRscgAAAAAAAAAAcGljdAAAAAAAAAAAAAAAAFBpY3R1cmVIYW5kbGVyAAAAAA5waXRtAAAAAAABAAAAHmlsb2MAAAAARAAAAQABAAAAAQAAASEAAAAiAAAAKGlpbmYAAAAAAAEAAAAaaW5mZQIAAAAAAQAAYXYwMUNvbG9yAAAAAGppcHJwAAAAS2lwY28AAAAUaXNwZQAAAAAAAAAQAAAAEAAAABBwaXhpAAAAAAMICAgAAAAMYXYxQ4EADAAAAAATY29scm5jbHgAAgACAAIAAAAAF2lwbWEAAAAAAAAAAQABBAECgwQAAAAqbWRhdAoKAAAAAZ/5//MAgDIUEADAAAACgAAAAKmObLaqsca2hUA=';
const JPEG =
  '/9j/4AAQSkZJRgABAgAAAQABAAD//gAQTGF2YzU5LjM3LjEwMAD/2wBDAAgEBAQEBAUFBQUFBQYGBgYGBgYGBgYGBgYHBwcICAgHBwcGBgcHCAgICAkJCQgICAgJCQoKCgwMCwsODg4RERT/xABMAAEBAAAAAAAAAAAAAAAAAAAABgEBAQAAAAAAAAAAAAAAAAAABgcQAQAAAAAAAAAAAAAAAAAAAAARAQAAAAAAAAAAAAAAAAAAAAD/wAARCAAQABADASIAAhEAAxEA/9oADAMBAAIRAxEAPwCLAFF/f//Z';

const bytes = (base64) => Buffer.from(base64, 'base64');
const svg = (inside, more = '') => `<svg xmlns="http://www.w3.org/2000/svg" ${more}>${inside}</svg>`;
const STRETCHED = 'viewBox="0 0 9 9" preserveAspectRatio="none"';
const SQUARE = '<path d="M0 0h9v9H0z"/>';
const FRAME = '<rect width="9" height="9" fill="none" stroke="red" stroke-width=".1"/>';
const FADE = `<linearGradient id="g" x2="0" y2="1"><stop stop-opacity="0"/><stop offset="1"/></linearGradient>
  <rect width="9" height="9" fill="url(#g)"/>`;

/** Two rows of pixels. The text lies under the first. */
function png(top, bottom = top) {
  const data = Buffer.concat([Buffer.alloc(8, top), Buffer.alloc(8, bottom)]);
  return PNG.sync.write(Object.assign(new PNG({ width: 2, height: 2 }), { data }));
}

/** A clear frame, and then an opaque one. */
const twoFrames = Buffer.concat([bytes(CLEAR_GIF).subarray(0, -1), bytes(GIF).subarray(19)]);

export const FILES = {
  '/solid.png': png(255),
  '/faint.png': png(90),
  '/top.png': png(255, 0),
  '/bottom.png': png(0, 255),
  '/solid.jpeg': bytes(JPEG),
  '/solid.gif': bytes(GIF),
  '/clear.gif': bytes(CLEAR_GIF),
  '/moving.gif': twoFrames,
  '/solid.avif': bytes(AVIF),
  // It is larger than one message to an old engine.
  '/solid.svg': svg(`<!--${'x'.repeat(60_000)}-->${SQUARE}`, STRETCHED),
  '/square.svg': svg(SQUARE, 'viewBox="0 0 9 9"'),
  '/frame.svg': svg(FRAME, STRETCHED),
};

/** `cdn` is another origin, so the page cannot read its files. A third value is the answer of an engine that knows less. */
export function coversFrom(cdn) {
  const image = (file, more = '') => `<img src="${cdn}/${file}" style="${FULL};${more}">`;
  const styled = (style) => `<div style='${FULL};${style}'></div>`;
  const inline = (inside) => svg(inside, `${STRETCHED} style="${FULL}"`);
  const canvas = (draw) => `<canvas style="${FULL};width:300px;height:150px" data-draw="${draw}"></canvas>`;
  const after = (style) => `<style>#over::after { content: ""; ${FULL}; ${style} }</style>`;
  const spot = (style) => styled(`left:600px;top:300px;width:50px;height:50px;${style}`);
  const webkit = (answer) => ({ 'webkit-538': answer });
  return [
    ...['solid.png', 'top.png', 'solid.jpeg', 'solid.gif'].map((file) => [image(file), 'hidden']),
    ...['faint.png', 'bottom.png', 'clear.gif', 'missing.png'].map((file) => [image(file), 'shown']),
    [image('solid.svg'), 'hidden'],
    [image('frame.svg'), 'shown'],
    // It keeps its shape, and so leaves the left edge open.
    [image('square.svg'), 'shown'],
    [image('moving.gif'), 'unsure'],
    [image('solid.avif'), 'hidden', { 'webkit-538': 'shown', 'chromium-56': 'shown', 'chromium-69': 'shown' }],
    [image('solid.png', 'object-fit:none'), 'shown', webkit('hidden')],
    [image('solid.png', 'opacity:.5'), 'shown'],
    [image('solid.png', '-webkit-mask-image:linear-gradient(transparent, #000)'), 'shown'],
    [styled(`background:url(data:image/gif;base64,${GIF})`), 'hidden'],
    [styled(`background:url(${cdn}/faint.png), url(${cdn}/solid.gif) 0 0 / 50% 50% no-repeat`), 'hidden'],
    [styled(`background:url(${cdn}/solid.gif) 100% 0 / 50% 50% no-repeat`), 'shown'],
    [styled('background:linear-gradient(#000, #333)'), 'hidden'],
    [styled('background:linear-gradient(transparent, #333)'), 'shown'],
    [styled('background:linear-gradient(to top, transparent, #333 40%)'), 'hidden'],
    [styled('background:-webkit-linear-gradient(left, transparent 50%, #333)'), 'shown'],
    [styled('background:radial-gradient(transparent, #333 40%)'), 'hidden'],
    [styled('background:radial-gradient(at 0 0, transparent 50%, #333)'), 'shown'],
    [styled('background:rgba(0,0,0,.8)').repeat(2), 'hidden'],
    [after('background:#000'), 'hidden'],
    [after('background:#000;top:50%'), 'shown'],
    [spot('box-shadow:0 0 40px 2000px #000'), 'hidden'],
    [spot('box-shadow:0 0 0 2000px rgba(0,0,0,.7)'), 'shown'],
    [spot('left:0;top:0;width:200px;height:90px;box-shadow:0 0 0 2000px #000'), 'shown'],
    [spot('outline:2000px solid #000'), 'hidden'],
    [styled('border:200px solid #000'), 'hidden'],
    [styled('border:20px solid #000'), 'shown'],
    [styled('box-shadow:inset 0 0 0 200px #000'), 'hidden'],
    [after('width:0;height:0;border:200px solid #000'), 'hidden'],
    [inline('<rect width="9" height="9"/>'), 'hidden'],
    [inline(SQUARE), 'hidden', webkit('unsure')],
    [inline('<path d="M9 0v9H0z"/>'), 'shown', webkit('unsure')],
    [inline(FRAME), 'shown'],
    [inline(FADE), 'shown'],
    [canvas("getContext('2d').fillRect(0, 0, 300, 150)"), 'hidden'],
    [canvas("getContext('2d').fillRect(150, 0, 150, 150)"), 'shown'],
    [canvas("getContext('2d')"), 'shown'],
    [canvas('width'), 'shown'],
    [`<iframe src="${cdn}/page" style="${FULL}"></iframe>`, 'unsure'],
  ];
}

/** Puts a cover into `#over`, and is truthy once its pictures have loaded. */
export const coverWith = (html) => `if (over.html !== ${JSON.stringify(html)}) {
    over.innerHTML = over.html = ${JSON.stringify(html)};
    var draw = over.firstChild.getAttribute('data-draw');
    if (draw) eval('over.firstChild.' + draw);
  }
  over.offsetWidth >= 0 && over.firstChild.complete !== false`;
