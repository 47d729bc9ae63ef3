// The table of bugs, with its filters. All that it shows follows from the address.

const FIRST_ROWS = 100;

const COLUMNS = [
  {name: 'Rank', key: bug => bug.rank},
  {name: 'Bug', key: bug => bug.title},
  {name: 'Kind', key: bug => `${bug.verdict} ${bug.language}`},
  {name: 'Hits', key: bug => -bug.hits, descending: true},
  {name: 'First seen', key: bug => bug.first_seen_seconds},
  {name: 'Toolkits', key: bug => bug.toolkits.join()},
];

const STANDING_WORDS = {'present': 'affected', 'fixed': 'not affected', 'not tried': 'not tried'};
const standingsOf = bug =>
    Object.entries(bug.by_toolkit).map(([toolkit, standing]) => `${toolkit}: ${STANDING_WORDS[standing]}`);

const FACETS = [
  {name: 'status', all: 'Any status', valuesOf: bug => [bug.status]},
  {name: 'toolkit', all: 'Any toolkit', valuesOf: standingsOf},
  {name: 'language', all: 'Any language', valuesOf: bug => [bug.language]},
  {name: 'verdict', all: 'Any verdict', valuesOf: bug => [bug.verdict]},
  {name: 'stage', all: 'Any stage', valuesOf: bug => [bug.stage]},
  {name: 'feature', all: 'Any feature', valuesOf: bug => bug.features},
];

// Under all filters but `ignored`.
function fits(bug, view, ignored) {
  const text = [bug.title, bug.id, bug.note, ...bug.aliases].join(' ').toLowerCase();
  return (view.search ?? '').toLowerCase().split(' ').every(word => text.includes(word)) &&
      FACETS.every(({name, valuesOf}) => name === ignored || !view[name] || valuesOf(bug).includes(view[name]));
}

// Each count is what choosing that option would show.
function optionsOf({name, all, valuesOf}, bugs, view) {
  const counts = new Map([...bugs.flatMap(valuesOf), view[name]].filter(Boolean).map(value => [value, 0]));
  for (const value of bugs.filter(bug => fits(bug, view, name)).flatMap(valuesOf)) counts.set(value, counts.get(value) + 1);
  return [
    element('option', {value: ''}, all),
    ...[...counts.keys()].sort().map(value => element('option', {value}, `${value} (${counts.get(value)})`))
  ];
}

function toolkitChips(bug) {
  const chips = Object.entries(bug.by_toolkit).map(([toolkit, standing]) => {
    if (standing === 'present') return box('span.chip.bad', toolkit);
    if (standing === 'not tried') return box('span.chip.unknown', `not tried on ${toolkit}`);
    return box('span.chip.good', `${bug.fixed_in.includes(toolkit) ? 'fixed in' : 'not in'} ${toolkit}`);
  });
  const isFixedLater = bug.in_newest === 'fixed' && Object.values(bug.by_toolkit).at(-1) !== 'fixed';
  return box('span.chips', chips, isFixedLater && box('span.chip.good', 'fixed since'));
}

function bugRows(bug, toggle) {
  return box('tbody', element('tr.bug', {click: toggle}, element('td', {'data-label': 'rank'}, bug.rank),
      box('td.title', element('button', {}, bug.title), bug.status !== 'open' && [' ', box('span.chip.status', bug.status)]),
      box('td', box('span.chips', box(bug.verdict === 'mismatch' ? 'span.chip.bad' : 'span.chip.warning', bug.verdict),
          box('span.chip', bug.language))),
      element('td', {'data-label': 'hits'}, number(bug.hits)),
      element('td', {'data-label': 'first seen'}, duration(bug.first_seen_seconds)), box('td', toolkitChips(bug))));
}

class BugList {
  constructor(bugs) {
    this.bugs = bugs;
    this.rows = new Map();
    this.limit = FIRST_ROWS;
    // A word that is being typed is one step of the history, and not one for each letter.
    const search = ({target}) => this.go({search: target.value}, Boolean(this.view.search));
    this.search = element('input', {type: 'search', placeholder: 'Search titles, ids and notes', 'aria-label': 'Search', input: search});
    this.menus = FACETS.map(({name}) =>
        element('select', {name, 'aria-label': `Filter by ${name}`, input: ({target}) => this.go({[name]: target.value})}));
    this.status = element('span.note', {role: 'status'});
    const sortBy = name => this.go({sort: (this.view.sort || 'Rank') === name ? `-${name}` : name});
    this.headings = COLUMNS.map(({name}) => box('th', element('button', {click: () => sortBy(name)}, name)));
    this.table = box('table.bugs', box('thead', box('tr', this.headings)));
    this.more = element('button.more', {click: () => { this.limit = Infinity; this.show(); }});
    this.none = note(bugs.length > 0 ? 'No bug fits these filters.' : 'No bug has been found.');
    this.unknown = element('p.notice', {role: 'alert'});
    this.nodes = [
      this.unknown, bugs.length > 0 && [box('div.filters', this.search, this.menus, this.status), this.table], this.none, this.more
    ];
  }

  named(id) {
    return this.bugs.find(bug => bug.id === id) ?? this.bugs.find(bug => bug.aliases.includes(id));
  }

  go(change, replaces = false) {
    this.view = {...this.view, ...change};
    const open = this.named(this.view.open);
    if (!open || !fits(open, this.view)) this.view.open = '';
    writeAddress(this.view, replaces);
    this.show();
  }

  // A link to a bug that the filters hide lifts them.
  follow() {
    this.view = readAddress();
    // The browser itself follows a link to a section.
    if (document.getElementById(this.view.open)) this.view.open = '';
    const open = this.named(this.view.open);
    if (open && !fits(open, this.view)) writeAddress(this.view = {open: this.view.open}, true);
    this.show();
    if (this.view.open) this.reveal(open ? this.rowsOf(open) : this.unknown);
  }

  reveal(node) {
    node.querySelector('button')?.focus({preventScroll: true, focusVisible: false});
    const {top} = node.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) node.scrollIntoView();
  }

  rowsOf(bug) {
    const toggle = () => {
      // The row stays under the pointer when a bug above it closes.
      const topOf = () => this.rowsOf(bug).getBoundingClientRect().top;
      const top = topOf();
      this.go({open: this.named(this.view.open) === bug ? '' : bug.id});
      scrollBy(0, topOf() - top);
      this.rowsOf(bug).querySelector('button').focus({preventScroll: true, focusVisible: false});
    };
    if (!this.rows.has(bug)) this.rows.set(bug, bugRows(bug, toggle));
    return this.rows.get(bug);
  }

  sorted(bugs) {
    const sort = this.view.sort ?? '';
    const column = COLUMNS.find(({name}) => name === sort.replace(/^-/, '')) ?? COLUMNS[0];
    const [{key}, sign] = [column, sort.startsWith('-') ? -1 : 1];
    for (const heading of this.headings) heading.removeAttribute('aria-sort');
    this.headings[COLUMNS.indexOf(column)].setAttribute(
        'aria-sort', (sign < 0) !== Boolean(column.descending) ? 'descending' : 'ascending');
    return bugs.sort((one, other) => sign * ((key(one) > key(other)) - (key(one) < key(other))));
  }

  show() {
    const {view} = this;
    const open = this.named(view.open);
    const fitting = this.sorted(this.bugs.filter(bug => fits(bug, view)));
    const shown = fitting.slice(0, Math.max(this.limit, fitting.indexOf(open) + 1));
    for (const group of [...this.table.tBodies]) group.remove();
    for (const bug of shown) {
      const group = this.table.appendChild(this.rowsOf(bug));
      group.rows[1]?.remove();
      if (bug === open) group.append(box('tr', element('td', {colspan: COLUMNS.length}, detailsOf(bug))));
      group.querySelector('button').setAttribute('aria-expanded', group.classList.toggle('open', bug === open));
    }
    this.search.value = view.search ?? '';
    FACETS.forEach((facet, index) => {
      this.menus[index].replaceChildren(...optionsOf(facet, this.bugs, view));
      this.menus[index].value = view[facet.name] ?? '';
    });
    this.status.textContent = `${number(fitting.length)} of ${number(this.bugs.length)}`;
    this.more.textContent = `Show all ${number(fitting.length)}`;
    this.more.hidden = fitting.length === shown.length;
    this.none.hidden = fitting.length > 0;
    this.unknown.textContent = `This report has no bug with the id \u201c${view.open}\u201d.`;
    this.unknown.hidden = !view.open || Boolean(open);
  }
}
