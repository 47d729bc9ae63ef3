// The table of bugs, with its filters.

const FIRST_ROWS = 100;

const COLUMNS = [
  {name: 'Bug', key: bug => bug.title},
  {name: 'Verdict', key: bug => bug.verdict},
  {name: 'Stage', key: bug => bug.stage},
  {name: 'Hits', key: bug => bug.hits, descending: true},
  {name: 'First seen', key: bug => bug.first_seen_seconds},
  {name: 'Toolkits', key: bug => bug.toolkits.join()},
];

const FACETS = [
  {name: 'verdict', valuesOf: bug => [bug.verdict]},
  {name: 'stage', valuesOf: bug => [bug.stage]},
  {name: 'feature', valuesOf: bug => bug.features},
  {name: 'toolkit', valuesOf: bug => bug.toolkits},
];

function facetMenu({name, valuesOf}, bugs) {
  const counts = new Map();
  for (const value of bugs.flatMap(valuesOf)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return element('select', {name, 'aria-label': `Filter by ${name}`}, element('option', {value: ''}, `All ${name}s`),
      [...counts.keys()].sort().map(value => element('option', {value}, `${value} (${counts.get(value)})`)));
}

// Its details are made when it is first opened.
function bugRows(bug) {
  const toggle = () => {
    const details = group.rows[1] ?? group.appendChild(box('tr', element('td', {colspan: 6}, detailsOf(bug))));
    details.hidden = !group.classList.toggle('open');
    button.setAttribute('aria-expanded', !details.hidden);
  };
  const button = element('button', {'aria-expanded': false}, bug.title);
  const toolkits = [
    bug.toolkits.map(toolkit => box('span.chip', toolkit)),
    bug.fixed_in.map(toolkit => box('span.chip.good', `fixed in ${toolkit}`))
  ];
  const group = box('tbody', element('tr.bug', {click: toggle}, box('td', button),
      box('td', box(bug.verdict === 'mismatch' ? 'span.chip.bad' : 'span.chip.warning', bug.verdict)),
      box('td', bug.stage), element('td', {'data-label': 'hits'}, number(bug.hits)),
      element('td', {'data-label': 'first seen'}, duration(bug.first_seen_seconds)),
      box('td', box('span.chips', toolkits))));
  return group;
}

class BugList {
  constructor(bugs) {
    this.bugs = bugs;
    this.rows = new Map();
    this.limit = FIRST_ROWS;
    this.search = element('input', {type: 'search', placeholder: 'Search titles and ids', 'aria-label': 'Search'});
    this.menus = FACETS.map(facet => facetMenu(facet, bugs));
    this.status = element('span.note', {role: 'status'});
    this.headings = COLUMNS.map(column => box('th', element('button', {click: () => this.sortBy(column)}, column.name)));
    this.table = box('table.bugs', box('thead', box('tr', this.headings)));
    this.more = element('button.more', {click: () => this.show(Infinity)});
    this.none = note('No bug fits these filters.');
    this.nodes = [
      element('div.filters', {input: () => this.show(FIRST_ROWS)}, this.search, this.menus, this.status), this.table,
      this.none, this.more
    ];
    this.sortBy(COLUMNS.find(column => column.name === 'Hits'));
  }

  sortBy(column) {
    this.descending = column === this.column ? !this.descending : Boolean(column.descending);
    this.column = column;
    const [{key}, sign] = [column, this.descending ? -1 : 1];
    this.bugs.sort((one, other) => sign * ((key(one) > key(other)) - (key(one) < key(other))));
    for (const heading of this.headings) heading.removeAttribute('aria-sort');
    this.headings[COLUMNS.indexOf(column)].setAttribute('aria-sort', this.descending ? 'descending' : 'ascending');
    this.show(this.limit);
  }

  fits(bug) {
    const text = `${bug.title} ${bug.id} ${bug.aliases.join(' ')}`.toLowerCase();
    return this.search.value.toLowerCase().split(' ').every(word => text.includes(word)) &&
        this.menus.every(({value}, index) => value === '' || FACETS[index].valuesOf(bug).includes(value));
  }

  rowsOf(bug) {
    if (!this.rows.has(bug)) this.rows.set(bug, bugRows(bug));
    return this.rows.get(bug);
  }

  show(limit) {
    this.limit = limit;
    const fitting = this.bugs.filter(bug => this.fits(bug));
    for (const group of [...this.table.tBodies]) group.remove();
    for (const bug of fitting.slice(0, limit)) this.table.append(this.rowsOf(bug));
    this.status.textContent = `${number(fitting.length)} of ${number(this.bugs.length)}`;
    this.more.textContent = `Show all ${number(fitting.length)}`;
    this.more.hidden = fitting.length <= limit;
    this.none.hidden = fitting.length > 0;
  }

  // Opens the bug that a link such as report.html#ID names.
  follow(fragment) {
    const isNamed = id => `#${encodeURIComponent(id)}` === fragment;
    let index = this.bugs.findIndex(bug => isNamed(bug.id));
    if (index < 0) index = this.bugs.findIndex(bug => bug.aliases.some(isNamed));
    if (index < 0) return;
    for (const filter of [this.search, ...this.menus]) filter.value = '';
    this.show(Math.max(this.limit, index + 1));
    const group = this.rowsOf(this.bugs[index]);
    if (!group.classList.contains('open')) group.rows[0].click();
    group.querySelector('button').focus({preventScroll: true, focusVisible: false});
    const {top} = group.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) group.scrollIntoView();
  }
}
