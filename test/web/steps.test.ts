import { describeWith } from '../support/programs.ts';
import { button, later, playRows } from './support/site.ts';

const out = (text) => ({ expect: { target: { css: '#out' }, text } });
const OUT = '<p id=out>none</p>';
const say = (code) => `out.textContent = ${code}`;
const soon = (step) => ({ ...step, timeoutMs: 700 });
/** Long enough for a busy machine to get as far as the obstacle. */
const tried = (step) => ({ ...step, timeoutMs: 4000 });

// biome-ignore format: one row a line
const ACTIONS = [
  ['a button that renders after 3.5 s is waited for', OUT + later(3500, `document.body.insertAdjacentHTML('beforeend', '<button onclick="${say('1')}">Go</button>')`), [{ click: button('Go') }, out(1)], 'passed'],
  ['a confirm 3.5 s after the click is waited for', `${OUT}<button onclick="setTimeout(() => ${say("confirm('Delete 3 files?')")}, 3500)">Go</button>`, [{ click: button('Go') }, { dialog: 'accept', text: '3 files' }, out('true')], 'passed'],
  ['two dialogs of one click are answered in turn', `${OUT}<button onclick="${say("[confirm('Sure?'), prompt('Name?')]")}">Go</button>`, [{ click: button('Go') }, { dialog: 'dismiss' }, { dialog: 'accept', value: 'Ada' }, out('false,Ada')], 'passed'],
  ['a dialog with other words fails', `<button onclick="confirm('Delete 13 files?')">Go</button>`, [{ click: button('Go') }, { dialog: 'accept', text: '3 files' }], /^failed at 2: .*"Delete 13 files\?"/],
  ['a dialog that no step answers stops the next', `${OUT}<button onclick="alert('Oops')">Go</button>`, [{ click: button('Go') }, out('none')], /^failed at 2: The alert dialog "Oops" is open/],
  ['a dialog at the end fails the case', `<button onclick="alert('Oops')">Go</button>`, [{ click: button('Go') }], /^failed at 1: .*"Oops" was never answered/],
  ['a page that a click leads to may take 11 s', '<a href="/answer?ms=11000&body=Next">On</a>', [{ click: { text: 'On' } }, { expect: { text: 'Next' } }], 'passed'],
  ['such a page still fails with its status', '<a href="/answer?ms=11000&status=500">On</a>', [{ click: { text: 'On' } }], /^failed at 1: GET \S+ answered 500/],
  ["a click's own time holds for its page too", '<a href="/answer?ms=11000">On</a>', [tried({ click: { text: 'On' } })], /^failed at 1: The page that text "On" leads to did not come within 4000 ms/],
  ['a hidden twin is passed over', `${OUT}<button hidden>Go</button><button onclick="${say('2')}">Go</button>`, [{ click: { text: 'Go' } }, out(2)], 'passed'],
  ['two that match are never guessed between', '<button id=a>Go</button><button id=b>Go</button>', [soon({ click: button('Go') })], /^failed at 1: .*2 elements match button "Go": <button id="a"> Go; <button id="b">/],
  ['a name is whole, and the nearest is named', '<button>Save all</button>', [soon({ click: button('Save') })], /^failed at 1: .*Found no button "Save"\. The nearest is "Save all"/],
  ['any of several roles will do, and a whole name in any case', `${OUT}<button>Save all</button><p id=bar><a href="#" onclick="${say('4')}">SAVE</a></p><input placeholder=Age>`, [{ click: { role: ['button', 'link'], name: 'Save', ignoreCase: true, within: { css: '#bar' } } }, out(4), { fill: { label: 'age', ignoreCase: true }, value: 1 }, { expect: { text: 'save ALL', ignoreCase: true } }, { expect: { text: { $not: 'AVE' }, ignoreCase: true } }], 'passed'],
  ['a disabled button is named so', '<button disabled>Go</button>', [tried({ click: button('Go') })], /^failed at 1: .*not enabled/],
  ['a covered button names its cover', '<button>Go</button><div id=veil style="position:fixed;inset:0"></div>', [tried({ click: button('Go') })], /^failed at 1: .*covered by <div id="veil"/],
  ['a missing container is named', '<button>Go</button>', [soon({ click: { ...button('Go'), within: { css: '.modal' } } })], /^failed at 1: .*Found no css "\.modal"/],
  ['CSS that does not parse is the fault of the case', '<p>', [{ click: { css: 'a[' } }], /^error at 1: /],
  ['a row is found by its words, and a button within it', `${OUT}<table>${[12, 1].map((n) => `<tr><td>Order ${n}<td><button onclick="${say(n)}">Cancel</button>`).join('')}</table>`, [{ click: { ...button('Cancel'), within: { role: 'row', hasText: 'Order 1' } } }, out({ $equals: 1 })], 'passed'],
  ['names with quotes, stars, icons and markup are text', `${OUT}<label>E-mail * <input></label><button onclick="${say('3')}">&#xe901; It's "a" >> b/(c) \${d}</button>`, [{ fill: { label: 'E-mail' }, value: 'a@b.c' }, { click: button(`It's "a" >> b/(c) $\${d}`) }, out(3)], 'passed'],
  ['fields of each kind are set and read', '<input placeholder=Age><label>Size <select><option value=s>Small<option value=l>Large</select></label><label><input type=checkbox checked>News</label><div contenteditable data-testid=note></div>', [{ fill: { label: 'Age' }, value: 41 }, { select: { role: 'combobox' }, value: 'Large' }, { uncheck: { label: 'News' } }, { type: { testId: 'note' }, value: 'Hi' }, { expect: { target: { label: 'Age' }, value: 41 } }, { expect: { target: { role: 'combobox' }, value: 'l' } }, { expect: { target: { label: 'News' }, checked: false } }, { expect: { target: { testId: 'note' }, value: 'Hi', focused: true } }], 'passed'],
  ['a select lists the options that it has', '<select><option>Small<option>Large</select>', [tried({ select: { css: 'select' }, value: 'Huge' })], /^failed at 1: .*no option "Huge"\. It has: "Small", "Large"/],
  ['a dropdown that is no select is opened and chosen from', `${OUT}<div role=combobox aria-label=Size onclick="list.hidden=false">Small</div><ul id=list hidden><li role=option onclick="${say("'Large'")}">Large</ul>`, [{ select: { label: 'Size' }, value: 'Large' }, out('Large')], 'passed'],
  ['a checkbox that CSS draws is checked by its label', '<input id=c type=checkbox style="display:none"><label for=c>Agree</label>', [{ check: { label: 'Agree' } }, { expect: { target: { label: 'Agree' }, checked: true } }], 'passed'],
  ['a checkbox that springs back fails', '<input type=checkbox onclick="return false">', [tried({ check: { role: 'checkbox' } })], /^failed at 1: .*still unchecked/],
  ['hover, keys and a double click arrive', `${OUT}<style>@media (hover:hover){#m:hover+b{display:block}} b{display:none}</style><i id=m ondblclick="${say("'twice'")}">Menu</i><b>Open</b><input onkeydown="${say('event.ctrlKey + event.key')}">`, [{ hover: { text: 'Menu' } }, { expect: { text: 'Open' } }, { press: 'Control+k', target: { css: 'input' } }, out('truek'), { press: 'DOWN' }, out('falseArrowDown'), { click: { text: 'Menu' }, count: 2 }, out('twice')], 'passed'],
  ['a drag drops', `${OUT}<p draggable=true>Card</p><p ondragover="event.preventDefault()" ondrop="${say("'dropped'")}">Done</p>`, [{ drag: { text: 'Card' }, to: { text: 'Done' } }, out('dropped')], 'passed'],
  ['a file goes to a hidden field, and to a button that asks', `${OUT}<input id=f type=file hidden multiple onchange="${say('[...this.files].map((one) => one.name + one.size)')}"><button onclick="f.click()">Pick</button>`, [{ upload: { css: '#f' }, files: 'a.txt' }, out('a.txt3'), { upload: button('Pick'), files: ['a.txt', 'data/b.txt'] }, out('a.txt3,b.txt1')], 'passed'],
  ['a missing file refuses the case', '<p>', [{ upload: { css: 'input' }, files: 'none.txt' }], /^error: .*step 2: files: there is no file/],
  ['a download is read', '<a href="/answer?content-disposition=attachment;filename=a.csv&body=id,7">Export</a>', [{ download: { text: 'Export' }, match: { name: 'a.csv', bytes: 4, text: { $contains: 'id,7' } } }], 'passed'],
  ['a download whose link answers 500 fails', '<a href="/answer?status=500">Export</a>', [{ download: { text: 'Export' } }], /^failed at 1: Expected a download; none began\.\nCause: GET \S+ answered 500/],
  ['a frame, and a shadow root in it, are reached', `<iframe srcdoc="<label>Card <input></label><div id=h></div><script>h.attachShadow({mode:'open'}).innerHTML='<p>In the shadow</p>'</script>"></iframe>`, [{ fill: { label: 'Card', frame: { css: 'iframe' } }, value: 'x' }, { expect: { target: { css: 'body', frame: { css: 'iframe' } }, text: 'In the shadow' } }], 'passed'],
  ['a new tab is gone to, and left', '<title>Home</title><a target=_blank href="/answer?ms=300&body=<title>Help</title>Manual">Help</a>', [{ click: { text: 'Help' } }, { tab: 'new' }, { expect: { text: 'Manual' } }, { tab: { title: 'Home' } }, { tab: 1 }, { closeTab: true }, { expect: { title: 'Home' } }], 'passed'],
  ['a page opens in a second tab, and the first keeps what was typed', '<input>', [{ fill: { css: 'input' }, value: 'Draft' }, { open: '/answer?body=Manual', newTab: true }, { expect: { text: 'Manual' } }, { closeTab: true }, { expect: { target: { css: 'input' }, value: 'Draft' } }], 'passed'],
  ['a failure names a tab that was not gone to', '<a target=_blank href="/answer?body=Manual">Help</a>', [{ click: { text: 'Help' } }, { expect: { text: 'Manual' }, timeoutMs: 2500 }], /Cause: Another tab has opened/],
  ['back, reload, the window and eval work', '<a href="/answer?body=Next">On</a>', [{ click: { text: 'On' } }, { expect: { url: '/answer' } }, { back: true }, { reload: true }, { viewport: { width: 400, height: 500 } }, { eval: 'Promise.resolve([innerWidth, document.links.length])', match: { value: [400, 1] } }], 'passed'],
  ['a step with no page open is the fault of the case', undefined, [{ expect: { target: { text: 'Error' }, visible: false } }], /^error at 1: No page is open/],
  ['an app that is down is an error', undefined, [{ open: 'http://127.0.0.1:2/' }], /^error at 1: .*cannot be reached/],
  ['a file address is refused', undefined, [{ open: 'file:///etc/passwd' }], /^error: .*no http/],
];

// biome-ignore format: one row a line
const CHECKS = [
  ...[['invalid', 'valid'], ['Total: 50', 'Total: 5'], ['5.50', '5'], ['-5', '5'], ['Reopened', 'open'], ['UNPAID', 'PAID']].map(([shown, text]) => [`"${text}" is not in "${shown}"`, `<p id=out>${shown}</p>`, [soon(out(text))], new RegExp(`^failed at 1: .*found "${shown}"`)]),
  ['text is found across elements, lines and CSS capitals', '<p id=out><b>Open</b><i>3</i>\n  new <span style="text-transform:uppercase">items</span></p>', [out('Open'), out('3 new items'), out('ITEMS')], 'passed'],
  ...['<p hidden>Saved', '<p style="opacity:0">Saved', '<textarea>Saved</textarea>', '<details><summary>More</summary>Saved</details>', '<div style="height:0;overflow:hidden">Saved</div>', '<select><option>a<option>Saved</select>'].map((html) => [`text in ${html} does not show`, html, [soon({ expect: { text: 'Saved' } })], /^failed at 1: Expected the page to have the text "Saved"/]),
  ['$not denies words, not only the whole', '<p id=out>An Error came</p>', [soon(out({ $not: 'Error' }))], /^failed at 1: /],
  ['$not of a missing element is no pass', '<p>', [soon(out({ $not: 'Error' }))], /^failed at 1: .*Found no css "#out"/],
  ['counts, lists, attributes and patterns hold', '<title>Cart - Shop</title><ul><li>Tea<li>Milk<li hidden>Old</ul><a href=/x aria-expanded=false>12</a>', [{ expect: { target: { role: 'listitem' }, count: 2 } }, { expect: { target: { css: 'li' }, text: ['Tea', 'Milk'] } }, { expect: { target: { css: 'a' }, text: { $greater: 11, $less: 12.5 }, attribute: { href: '/x', 'aria-expanded': false, rel: null } } }, { expect: { title: 'Cart', url: { $pattern: '/page/\\d+$' } } }, { expect: { selector: 'li' } }, { expect: { selectorGone: '.spinner' } }, { wait: { expression: 'document.links.length' } }], 'passed'],
  ['a list in another order fails', '<li>Tea<li>Milk', [soon({ expect: { target: { css: 'li' }, text: ['Milk', 'Tea'] } })], /found \["Tea","Milk"\]/],
  ['an address that only starts alike fails', '<p>', [soon({ expect: { url: '/page' } })], /^failed at 1: Expected the address "\/page"/],
  ['what a slow answer will draw does not count as gone', `<script>fetch('/answer?ms=1500').then(() => document.write('<p>Old row'))</script>`, [{ expect: { target: { text: 'Old row' }, visible: false }, timeoutMs: 2500 }], /^failed at 1: .*to be gone/],
  ['what goes is waited for', `<p id=out>Busy</p>${later(1000, 'out.remove()')}`, [{ expect: { target: { text: 'Busy' }, visible: false } }], 'passed'],
  ['stableMs does not take a flicker for it', `<p id=out>Saved</p>${later(1500, say("'Lost'"))}`, [{ ...soon(out('Saved')), stableMs: 6000 }], /^failed at 1: .*found "Lost"/],
  ['a check waits for a save that takes 7 s', `${OUT}<button onclick="fetch('/answer?ms=7000', { method: 'POST' }).then(() => ${say("'Saved'")})">Go</button>`, [{ click: button('Go') }, out('Saved')], 'passed'],
  ['a value is saved from the page', `<p id=out></p><input>${later(500, say("'Order #A-17 placed'"))}`, [{ read: { css: '#out' }, pattern: '#(\\S+)', save: 'order' }, { fill: { css: 'input' }, value: '${order.found}' }, { expect: { target: { css: 'input' }, value: 'A-17' } }], 'passed'],
  ['an empty value to look for is no check', '<p>Hi<input>', [{ read: { css: 'input' }, save: 'it' }, { expect: { text: '${it.value}' } }], /^error at 2: .*check nothing/s],
  ['a misspelt matcher is refused', '<p>', [out({ $not: { $patern: 'x' } })], /^error: .*Did you mean "\$pattern"/],
  ['a misspelt condition is refused', '<p>', [{ expect: { target: { css: 'p' }, txt: 'x' } }], /^error: .*Did you mean "text"/],
];

const post = (query) =>
  `<button onclick="fetch('/answer?${query}', { method: 'POST', body: 'qty=2' }).then((it) => it.text(), () => 'lost').then((it) => ${say('it')})">Go</button>${OUT}`;

// biome-ignore format: one row a line
const NETWORK_AND_FAULTS = [
  ['a click whose handler throws fails, and names the error', '<button onclick="cart.add()">Go</button>', [{ click: button('Go') }], /^failed at 1: The page threw ReferenceError: cart is not defined.*\n.*"pageError":"ReferenceError: cart is not defined"/],
  ['a rejected promise counts too', `<button onclick="Promise.reject(new Error('late'))">Go</button>`, [{ click: button('Go') }], /^failed at 1: The page threw Error: late/],
  ['an error that the case allows is only reported', '<script>cart.add()</script>', [], 'passed', { allow: [{ pageError: 'cart is not' }] }],
  ['an error that the config allows passes', '<script>throw new Error("ResizeObserver loop")</script>', [], 'passed'],
  ['another error than the allowed one fails', '<script>user.add()</script>', [], /^failed at 0: The page threw/, { allow: [{ pageError: '/cart/' }] }],
  ['a 500 that comes after the last step fails', post('status=500&ms=800'), [{ click: button('Go') }], /^failed at 1: POST \S+ answered 500/],
  ['a 500 that is allowed passes', post('status=503'), [{ click: button('Go') }, out('done')], 'passed', { allow: [{ status: 503, urlPattern: '/answer' }] }],
  ["another origin's 500 and an own 404 pass", `<img src=/none><script>fetch('http://localhost:' + location.port + '/answer?status=500', { mode: 'no-cors' })</script>`, [], 'passed'],
  ['a page that answers 404 fails', undefined, [{ open: '/none' }], /^failed at 1: GET \S+\/none answered 404/],
  ['a page that answers 403 with no body fails', undefined, [{ open: '/answer?status=403&body=' }], /^failed at 1: GET \S+ answered 403/],
  ['a link to a page that answers 404 fails', '<a href=/none>On</a>', [{ click: { text: 'On' } }], /^failed at 1: GET \S+\/none answered 404/],
  ["the cause is the server's refusal and the page's own words", `${post('status=422&body=Too many')}<p role=alert></p><script>onclick = () => { document.querySelector('[role=alert]').textContent = 'Check the amount' }</script>`, [{ click: button('Go') }, { ...out('Saved'), timeoutMs: 2000 }], /Cause: POST \S+ answered 422 with "Too many"\.\nCause: The page says "Check the amount"/],
  ['the cause is the request that is still open', post('ms=20000'), [{ click: button('Go') }, soon(out('done'))], /Cause: POST \S+ has had no answer/],
  ['the cause is a field that the browser refuses', '<form><label>Mail <input required></label><button>Go</button></form>', [{ click: button('Go') }, soon({ expect: { text: 'Thanks' } })], /Cause: The page says "Mail: Please fill/],
  ['requests are checked as on a TV', post(''), [{ networkMark: true }, { click: button('Go') }, { expectRequest: { method: 'POST', urlPattern: '/answer', bodyContains: 'qty=2', status: 200 } }, soon({ expectRequest: { urlPattern: '/track', absent: true } })], 'passed'],
  ['a request from before the mark does not count', post(''), [{ click: button('Go') }, out('done'), { networkMark: true }, soon({ expectRequest: { method: 'POST' } })], /^failed at 4: Expected a request: method "POST"\. None matched/],
  ['a request with another body is a near miss', post(''), [{ click: button('Go') }, soon({ expectRequest: { method: 'POST', bodyContains: 'qty=3' } })], /Sent, but not matching: POST .* with "qty=2"/],
  ['a stub answers, once, and its 500 is no fault', post(''), [{ stub: { urlPattern: '/answer', method: 'POST', status: 500, json: { code: 7 }, times: 1 } }, { click: button('Go') }, out('{"code":7}'), { click: button('Go') }, out('done')], 'passed'],
  ['a stub delays, and is taken away', post(''), [{ stub: { urlPattern: '/answer', delayMs: 60_000 } }, { click: button('Go') }, { ...out('none'), stableMs: 500 }, { unstub: true }, out('done')], 'passed'],
  ['offline and an aborted request reach the page', post(''), [{ offline: true }, { click: button('Go') }, out('lost'), { offline: false }, { reload: true }, { stub: { urlPattern: '/answer', abort: true } }, { click: button('Go') }, out('lost')], 'passed'],
  ['what an app draws late in its start is not taken for absent', later(700, `document.body.innerHTML = '<p>a.txt'`), [soon({ expect: { target: { text: 'a.txt' }, visible: false } })], /^failed at 1: /],
  ['what a timer of the click shows is not taken for absent', `${OUT}<button onclick="setTimeout(() => ${say("'Not saved'")}, 1800)">Go</button>`, [{ click: button('Go') }, soon({ expect: { text: { $not: 'Not saved' } } })], /^failed at 2: /],
  ["a shared worker's script is not taken for a request that is still open", `<button onclick="new SharedWorker('/answer?content-type=text/javascript&body=')">Go</button>`, [{ click: button('Go') }, { expect: { text: 'Done' }, timeoutMs: 3000 }], /^failed at 2: .* ms\.$/],
  ['a short delay of a stub is waited for', post(''), [{ stub: { urlPattern: '/answer', body: 'Not saved', delayMs: 800 } }, { click: button('Go') }, { expect: { target: { text: 'Not saved' }, visible: false }, timeoutMs: 1500 }], /^failed at 3: /],
  ['a misspelt role is refused', '<button>Go</button>', [{ expect: { target: { role: 'buton' }, count: 0 } }], /^error: .*Did you mean "button"/],
  ['a body that is sent as a file is read', `<button onclick="fetch('/answer', { method: 'PUT', body: new File(['Order 77'], 'a') })">Go</button>`, [{ click: button('Go') }, { expectRequest: { bodyContains: 'Order 77' } }, soon({ expectRequest: { method: 'DELETE', count: 0 } })], 'passed'],
  ['a path that ends in a slash is no pattern', `<button onclick="fetch('/api/contents/answer')">Go</button>`, [{ click: button('Go') }, soon({ expectRequest: { urlPattern: '/api/content/' } })], /^failed at 2: /],
  ['a list gives whole texts', '<li>old-b.txt.bak', [soon({ expect: { target: { css: 'li' }, text: ['b.txt'] } })], /^failed at 1: /],
  ['an old notice is no cause, and an aborted request is', `${post('')}<p role=alert>News</p>`, [{ stub: { urlPattern: '/answer', abort: true } }, { click: button('Go') }, soon(out('done'))], /ms\.\nCause: POST \S+ failed[^\n]*$/],
  ['a stub that nothing met fails the case', post(''), [{ stub: { urlPattern: '/ansewr', status: 500 } }, { click: button('Go') }], /^failed at 2: No request met the stub for "\/ansewr"/],
];

describeWith(['chromium'], 'browser steps', () => {
  playRows([...ACTIONS, ...CHECKS, ...NETWORK_AND_FAULTS], {
    exports:
      /5\d\d|error|throw|404|two dialogs|at the end|stub|new tab|frame|a file goes|absent|transparent|quotes|row is found|several roles/,
    config: { allow: [{ pageError: 'ResizeObserver' }] },
    files: { 'cases/a.txt': 'abc', 'cases/data/b.txt': 'b' },
  });
});
