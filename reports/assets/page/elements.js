// Everything on the page is made here, from nodes and text. No string is ever parsed as markup.

// A child is a node, a string, a number or a list of children; null and false are left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== false) node.append(child);
  }
  return node;
}

// `kind` is a tag and its classes, such as "span.chip.bad".
function element(kind, attributes, ...children) {
  const [tag, ...classes] = kind.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, attributes, children);
}

const box = (kind, ...children) => element(kind, {}, children);
const note = (...children) => box('p.note', children);
const card = (heading, ...children) => box('div.card', box('h3', heading), children);

function table(headings, rows) {
  return element('div.scrolls', {tabindex: 0},
      box('table.figures', box('thead', box('tr', headings.map(heading => box('th', heading)))),
          box('tbody', rows.map(row => box('tr', row.map(cell => box('td', cell)))))));
}

// Rows of [name, value], each with a bar in proportion to the largest.
function bars(rows, describe) {
  const largest = rows.reduce((most, [, value]) => Math.max(most, value), 0) || 1;
  return box('div.bars', rows.map(([name, value]) => [
    box('span', name), box('span.track', element('i', {style: `width:${100 * value / largest}%`})),
    box('span.amount', describe(value))
  ]));
}

const number = value => value.toLocaleString('en', {maximumFractionDigits: value < 10 ? 1 : 0});
const brief = value => value.toLocaleString('en', {notation: 'compact', maximumSignificantDigits: 3});
const percent = share => `${number(100 * share)}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const clock = seconds => new Date(1000 * seconds).toLocaleString([], {dateStyle: 'medium', timeStyle: 'short'});

function timeUnit(seconds) {
  return [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([length]) => seconds >= 2 * length) ?? [1, 's'];
}

function duration(seconds) {
  const [length, name] = timeUnit(seconds);
  return `${number(seconds / length)}\u00a0${name}`;
}
