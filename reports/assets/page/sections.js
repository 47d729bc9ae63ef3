// The page's sections, from the data that reports/page.cpp writes.

const sum = values => values.reduce((total, value) => total + value, 0);
const largestFirst = counts => Object.entries(counts).sort((one, other) => other[1] - one[1]);

function overviewOf(data) {
  const tile = (name, value, remark) => box('div.tile', box('dt', name), box('dd', box('b', value), remark));
  const settings = new Set([...data.sites, ...data.findings.flatMap(bug => bug.settings)].map(one => one.setting));
  const running = sum(data.sites.map(site => site.running));
  const wrong = data.findings.filter(bug => bug.verdict === 'mismatch').length;
  const rate = data.seconds > 0 ? data.programs / data.seconds : 0;
  const opcodes = `${number(data.ptx_opcodes)} PTX, ${number(data.sass_opcodes)} SASS opcodes`;
  return [
    box('h1', data.campaigns.join(' + ')), note([...settings, `as of ${clock(data.written)}`].join(' \u00b7 ')),
    data.programs > 0 && !data.executed && box('p.notice', 'Nothing was executed: these programs were only compiled.'),
    box('dl.tiles', tile('Distinct bugs', number(data.findings.length), `${number(wrong)} with wrong results`),
        tile('Hits', number(data.hits), `${number(data.pending_hits)} still to examine`),
        tile('Programs', number(data.programs), `${number(rate)} a second`),
        tile('Compiler features', data.coverage > 0 ? number(data.coverage) : '\u2013', opcodes),
        data.corpus > 0 && tile('Corpus', number(data.corpus), 'programs kept'),
        tile('Time', duration(data.seconds), running > 0 ? `${counted(running, 'run')} under way` : 'not running'))
  ];
}

function strategiesOf(data) {
  const strategies = Object.values(data.strategies);
  if (strategies.length === 0) return null;
  // Dashes if no strategy has such a figure.
  const row = (name, key, unit = '') => {
    const figures = strategies.map(strategy => strategy[key]);
    return [name, ...figures.map(figure => figures.some(Boolean) || key === 'hits' ? number(figure) + unit : '\u2013')];
  };
  const rows = [
    row('Programs', 'programs'), row('Latest share of cores', 'split', '%'), row('Compiler features', 'coverage'),
    row('Hits', 'hits'), row('Bugs found first', 'bugs')
  ];
  return card('By strategy', table(['', ...Object.keys(data.strategies)], rows),
      Object.keys(data.builds).length > 1 &&
          table(['Build', 'Programs', 'Latest share of cores', 'Bugs found first'], Object.entries(data.builds).map(
              ([name, build]) => [name, number(build.programs), number(build.split) + '%', number(build.bugs)])),
      data.mutations.tried > 0 &&
          note(`${counted(data.mutations.tried, 'mutant')}, ${percent(data.share_of_invalid_mutants)} of them invalid.`),
      data.share_of_pairs > 0 && note(`The sweep has walked ${percent(data.share_of_pairs)} of its pairs.`));
}

function coverageOf(data) {
  const features = Object.entries(data.features);
  const never = features.filter(([, feature]) => feature.generated === 0);
  const chips = never.map(([name, {about}]) => element('span.chip.warning', {title: about}, name));
  const rows = features.map(([name, {about, generated, interpreted, findings}]) =>
      [[name, box('small', about)], number(generated), number(interpreted), number(findings)]);
  return [
    box('div.cards', strategiesOf(data),
        card('Features never exercised', box('div.chips', chips),
            note(`Programs have used ${features.length - never.length} of the ${features.length} features of CUDA that `,
                'warpdiff generates.'))),
    box('details.card', box('summary', 'Programs and bugs for each feature'),
        table(['Feature', 'Generated', 'Interpreted', 'Bugs'], rows))
  ];
}

function timeOf(data) {
  const {'waiting for the GPU': waiting, ...uses} = data.core_seconds;
  const total = sum(Object.values(uses));
  if (total === 0) return box('div.card', 'No time has been spent.');
  return box('div.cards',
      card('Core time', bars(largestFirst(uses), seconds => `${duration(seconds)} \u00b7 ${percent(seconds / total)}`),
          waiting > 0 && note(`Of that, ${duration(waiting)} (${percent(waiting / total)}) waiting for the GPU.`)),
      card('Programs by verdict', table(['Verdict', 'Programs'], countRows(data.verdicts))),
      card('Hits by how their examination ended', table(['End', 'Hits'], countRows(data.examinations))));
}

const countRows = counts => largestFirst(counts).map(([name, count]) => [name, number(count)]);

function siteOf(site) {
  const state = site.running > 0 ? box('span.chip.good', 'running') : box('span.chip', 'stopped');
  const [trouble, routine] = [site.trouble, site.routine].map(countRows);
  return box('div.card', box('h4', site.host, ' ', state), box('p', site.setting),
      box(trouble.length > 0 ? 'p.verdict.warning' : 'p.verdict.good', site.verdict),
      trouble.length > 0 && table(['Trouble', 'Count'], trouble),
      routine.length > 0 && box('details.routine', box('summary', 'Routine events'), table(['Event', 'Count'], routine)),
      note(`${counted(site.programs, 'program')} in ${counted(site.runs, 'run')}; `,
          `the supervisor took up to ${number(site.peak_memory / 2 ** 20)} MiB; last heard ${clock(site.last_heard)}.`));
}

function healthOf({sites}) {
  return sites.length > 0 ? box('div.cards', sites.map(siteOf)) : box('div.card', 'No run has recorded its health.');
}

function showReport(data) {
  const show = (id, ...children) => fill(document.getElementById(id), {}, children);
  document.title = `${data.campaigns.join(' + ')}: ${counted(data.findings.length, 'bug')} \u00b7 warpdiff`;
  const list = new BugList(data.findings);
  show('overview', overviewOf(data));
  show('bugs', list.nodes);
  show('progress', progressOf(data));
  show('coverage', coverageOf(data));
  show('time', timeOf(data));
  show('health', healthOf(data));
  // The address is the table's, so these only scroll.
  for (const link of document.querySelectorAll('nav button')) link.onclick = () => document.getElementById(link.value).scrollIntoView();
  addEventListener('popstate', () => list.follow());
  list.follow();
}
