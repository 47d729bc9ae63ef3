// What opens under a bug's row.

const part = (heading, ...children) => box('div.part', box('h3', heading), children);

// A file of the finding's folder, of which a large report holds only the start.
function excerpt({text, changed, omitted_lines: omitted}, syntax) {
  return [code(text, syntax, changed), omitted > 0 && note(`${counted(omitted, 'more line')} in the finding's folder.`)];
}

// Each value carries its own label, so that none can come to stand under another's.
function valuesOf({builds, first, differing, compared}) {
  const labelled = (label, value) => box('div', box('dt', label), box('dd', value));
  const outputs = first.map(({place, inputs, expected, actual}) => box('div.output',
      box('h4', place), inputs.length > 0 && box('small', inputs.join(', ')),
      box('dl.values', labelled('Expected', box('span.value', expected)), actual.map((value, index) => value === expected ?
          labelled(builds[index], box('span.value', value)) :
          labelled(`${builds[index]}, wrong`, box('mark.value', value))))));
  return [
    outputs, note(`${number(differing)} of ${counted(compared, 'output')} wrong. Expected values are the interpreter's.`)
  ];
}

function outcomeOf(bug) {
  const {differences, log} = bug.evidence;
  if (differences.differing > 0) return valuesOf(differences);
  if (bug.verdict === 'mismatch') return excerpt(log);
  const expected = bug.verdict.startsWith('compiler-') ? 'compiles' : 'loads, runs and ends';
  return [
    box('p', `Expected: the kernel ${expected}. Actual: `, box('mark', `${bug.verdict} ${bug.signature}`.trim())),
    log.text.trim() !== '' && excerpt(log)
  ];
}

function buildsOf(bug) {
  const result = verdict => verdict === 'agree' ? box('span.good', 'right') :
      verdict === 'compiled' ? 'compiles; not run' : box('span.bad', verdict);
  const flagsOf = flags => flags && box('code', flags);
  return box('div.builds', table(['Build', 'Flags', 'Result'],
      bug.builds.map(({build, flags, verdict}) => [build, flagsOf(flags), result(verdict)])));
}

function recordOf(bug) {
  const row = (label, lines) => lines.length > 0 && [box('dt', label), box('dd', lines.map(line => box('div', line)))];
  const settings = present => bug.settings.filter(setting => setting.present === present)
      .map(({setting, toolkit, release}) => setting.replace(toolkit, () => release || toolkit));
  const link = id => element('a', {href: `#${encodeURIComponent(id)}`}, id);
  const marks = bug.marks.map(({mark, note, time}) => `${mark}${note && ': '}${note} (${clock(time / 1e6)})`);
  return box('dl.record', row('Status', [bug.status]), row('Marked', marks), row('Seen with', settings(true)),
      row(bug.verdict.startsWith('compiler-') ? 'Compiles with' : 'Right with', settings(false)),
      row('Also found as', bug.aliases.map(link)), row('Possibly related', bug.possibly_related.map(link)),
      row('In the catalogue as', bug.known_as ? [bug.known_as] : []), row('Stage', [bug.stage]),
      row('Features', [bug.features.join(', ')]), row('Id', [[link(bug.id), bug.origin && ` from ${bug.origin}`]]));
}

function replayOf(bug) {
  const command = code(bug.replay);
  // Without a clipboard, the command is at least selected.
  const copy = async ({target}) => {
    getSelection().selectAllChildren(command);
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(bug.replay);
    target.textContent = 'Copied';
    setTimeout(() => target.textContent = 'Copy', 2000);
  };
  return box('div.command', command, element('button', {click: copy}, 'Copy'));
}

function listingsOf(bug) {
  const {failing, passing} = bug.evidence;
  const kinds = ['ptx', 'sass'].filter(kind => failing[kind].text || passing[kind].text);
  if (kinds.length === 0) return null;
  const panes = box('div.listings');
  const pane = (listing, kind, chip, role) => box('div', box('h4', box(chip, role), ' ', listing.build),
      listing[kind].text ? excerpt(listing[kind], ASSEMBLY) : note(`The finding has no ${kind.toUpperCase()} of it.`));
  const show = kind => {
    buttons.forEach((button, index) => button.setAttribute('aria-pressed', kinds[index] === kind));
    panes.replaceChildren(pane({...failing, build: bug.build}, kind, 'span.chip.bad', 'failing build'));
    if (passing.build) panes.prepend(pane(passing, kind, 'span.chip.good', 'passing build'));
    // The first difference may be far down.
    requestAnimationFrame(() => {
      for (const listing of panes.querySelectorAll('pre')) listing.scrollTop = (listing.querySelector('.changed')?.offsetTop ?? 0) - 60;
    });
  };
  const buttons = kinds.map(kind => element('button', {click: () => show(kind)}, kind.toUpperCase()));
  // The PTX of a ptxas bug is right.
  show(bug.stage.startsWith('ptxas') && failing.sass.text ? 'sass' : kinds[0]);
  return box('div.part.wide', box('div.switch', box('h3', 'Compiled code'), buttons), panes,
      passing.build && note('Marked lines have no match on the other side, whatever their registers and order.'));
}

// Backticks mark code.
const prose = text => text.split('`').map((piece, index) => index % 2 ? box('code', piece) : piece);

function workaroundOf({workaround, evidence}) {
  const diff = evidence?.workaround;
  const changed = diff?.text.split('\n').flatMap((line, index) => /^[-+]/.test(line) ? [index] : []);
  return [
    box('p', prose(workaround || 'No change to the source was found that cures it.')),
    Boolean(diff?.text) && excerpt({...diff, changed}, CUDA)
  ];
}

function detailsOf(bug) {
  const {evidence} = bug;
  return box('div.details',
      box('div',
          evidence ? part('Reduced kernel', excerpt(evidence.kernel, CUDA)) :
                     note('The files of this finding could not be read.'),
          bug.inputs.text && part('Inputs', excerpt(bug.inputs, CUDA)),
          evidence && part('Expected and actual', outcomeOf(bug)), part('Workaround', workaroundOf(bug)),
          part('Replay', replayOf(bug))),
      box('div', part('Record', recordOf(bug)), bug.builds.length > 0 && part('Builds', buildsOf(bug))),
      evidence && listingsOf(bug));
}
