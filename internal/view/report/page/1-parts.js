// kmp-test joins the scripts of this folder, in name order. Text reaches the page only as text nodes.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const result = data.result;
const files = new Map((data.files ?? []).map((file) => [file.path, file]));

// Rows are added this many at a time, which keeps any list quick.
const PAGE = 200;

/** @typedef {Node|string|number|false|null|undefined} Child */

/** @param {string} tag @param {Object<string, any>} attributes @param {...(Child|Child[])} children @returns {Element} */
function el(tag, attributes = {}, ...children) {
  const drawn = ['svg', 'polyline', 'circle', 'text', 'title'].includes(tag);
  const node = drawn ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

/** @param {number} n @returns {string} */
const number = (n) => n.toLocaleString('en');

/** @param {number} ms @returns {string} */
const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

/** @param {string} path @returns {string} */
const baseName = (path) => path.slice(path.lastIndexOf('/') + 1);

/** @param {Child} label @param {() => void} click @returns {Element} */
const link = (label, click) => el('button', { class: 'link', click }, label);

/** @param {...Child} cells @returns {Element} */
const row = (...cells) => el('tr', {}, cells.map((cell) => (cell?.tagName === 'TD' ? cell : el('td', {}, cell))));

/** Fills a box with the first items, and returns the button that adds more.
 * @template T @param {Element} box @param {T[]} items @param {(item: T) => Element} draw @returns {Element} */
function paged(box, items, draw) {
  const more = el('button', { class: 'plain', click: () => add()?.querySelector('button')?.focus() });
  function add() {
    const added = items.slice(box.childElementCount, box.childElementCount + PAGE).map(draw);
    box.append(...added);
    more.hidden = box.childElementCount >= items.length;
    more.textContent = `Show more (${number(items.length - box.childElementCount)} left)`;
    return added[0];
  }
  add();
  return more;
}

/** @template T @param {string[]} headings @param {T[]} items @param {(item: T) => Element} draw @returns {Element} */
function table(headings, items, draw) {
  const body = el('tbody');
  return el('div', { class: 'scrolls' }, el('table', {}, el('thead', {}, el('tr', {}, headings.map((text) => el('th', {}, text)))), body), paged(body, items, draw));
}

/** A search box and menus above what they narrow. Each word of the search must occur in an item's key.
 * @template T @param {string} noun @param {T[]} items
 * @param {{name: string, of: (item: T) => string, chosen?: string}[]} menus @param {(items: T[]) => Element} draw @returns {Element} */
function filtered(noun, items, menus, draw) {
  const search = el('input', { type: 'search', 'aria-label': `Search ${noun}`, placeholder: `Search ${noun} ( / )`, input: update });
  const selects = menus.map((menu) => {
    const values = [...new Set(items.map(menu.of))].sort();
    const select = el('select', { 'aria-label': menu.name, change: update }, el('option', { value: '' }, `Any ${menu.name}`), values.map((value) => el('option', { value }, value)));
    select.value = menu.chosen ?? '';
    return select;
  });
  const [count, box] = [el('span', { class: 'dim', role: 'status' }), el('div')];
  function update() {
    const words = search.value.toLowerCase().split(/\s+/);
    const chosen = selects.map((select) => select.value);
    const left = items.filter((item) => words.every((word) => item.key.includes(word)) && menus.every((menu, i) => !chosen[i] || menu.of(item) === chosen[i]));
    count.textContent = `${number(left.length)} of ${number(items.length)} ${noun}`;
    box.replaceChildren(draw(left));
  }
  update();
  return el('div', {}, el('div', { class: 'filters' }, search, selects, count), box);
}

/** A list beside the detail of its chosen item.
 * @template T @param {T[]} items @param {T|undefined} first @param {(item: T) => Child[]} label @param {(item: T) => Child[]} detail @returns {Element} */
function chooser(items, first, label, detail) {
  const [list, pane] = [el('div', { keydown: (event) => stepFocus(event, 'ArrowUp', 'ArrowDown') }), el('section', { class: 'detail' })];
  let chosen = items.includes(first) ? first : items[0];
  function choose(item, button) {
    list.querySelector('[aria-current=true]')?.setAttribute('aria-current', false);
    button.setAttribute('aria-current', true);
    pane.replaceChildren(el('div', {}, detail(chosen = item)));
  }
  const more = paged(list, items, (item) => el('button', { class: 'choice', 'aria-current': item === chosen, click: (event) => choose(item, event.currentTarget) }, label(item)));
  if (chosen) pane.append(el('div', {}, detail(chosen)));
  return el('div', { class: 'split' }, el('div', { class: 'choices' }, list, more), pane);
}

/** @param {KeyboardEvent} event @param {string} back @param {string} forward */
function stepFocus(event, back, forward) {
  const next = { [back]: event.target.previousElementSibling, [forward]: event.target.nextElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

/** A file with its coverage, scrolled to a line. Given some lines of context, it shows only those, and marks the line.
 * @param {string} path @param {number} line @param {number} [context] @returns {Element} */
function source(path, line, context) {
  const file = files.get(path);
  const heading = el('code', { class: 'dim' }, line ? `${path}:${line}` : path);
  if (!file?.text) return el('p', {}, heading, ' is not in this report.');
  const kinds = new Map(context ? [[line, 'marked']] : ['covered', 'partly', 'missed'].flatMap((kind) => (file[kind] ?? []).map((n) => [n, kind])));
  const signs = { covered: '✓', partly: '~', missed: '✗', marked: '▶' };
  const box = el('div', { class: 'source', tabindex: 0, role: 'region', 'aria-label': path });
  file.text.replace(/\r?\n$/, '').split(/\r?\n/).forEach((text, i) => {
    const n = i + 1;
    if (context && Math.abs(n - line) > context) return;
    const changed = file.changed?.some(([first, last]) => first <= n && n <= last);
    const drawn = box.appendChild(el('div', { class: `line ${kinds.get(n) ?? ''} ${changed ? 'changed' : ''}`, 'data-line': n, 'data-sign': signs[kinds.get(n)] ?? ' ' }, text));
    if (n === line) requestAnimationFrame(() => { box.scrollTop = drawn.offsetTop - box.clientHeight / 2; });
  });
  return el('div', {}, heading, box);
}
