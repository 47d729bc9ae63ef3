// What opens under a bug's row.

const part = (heading, ...children) => box('div.part', box('h3', heading), children);

// A file of the finding's folder, of which a large report holds only the start.
function excerpt({text, omitted_lines: omitted}, syntax) {
  return [code(text, syntax), omitted > 0 && note(`${counted(omitted, 'more line')} in the finding's folder.`)];
}

function valuesOf({builds, first, differing, compared}) {
  const rows = first.map(({place, inputs, expected, actual}) => [
    [place, inputs.length > 0 && box('small', inputs.join(' '))], box('span.value', expected),
    ...actual.map(value => value === expected ? box('span.value', value) :
                                                element('mark.value', {title: 'wrong'}, `\u2260\u00a0${value}`))
  ]);
  return [
    box('div.values', table(['Output', 'Expected', ...builds], rows)),
    note(`${number(differing)} of ${counted(compared, 'output')} wrong. Expected values are the interpreter's.`)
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

const passes = ({verdict}) => verdict === 'agree' || verdict === 'compiled';

function buildsOf(bug) {
  const chips = (label, kind, builds) => builds.length > 0 && [
    box('dt', label),
    box('dd.chips', builds.map(({build, flags, verdict}) => element(kind, {title: `${flags}: ${verdict}`}, build)))
  ];
  const settings = (label, present) => {
    const lines = bug.settings.filter(setting => setting.present === present).map(one => box('div', one.setting));
    return lines.length > 0 && [box('dt', label), box('dd', lines)];
  };
  const link = id => box('div', element('a', {href: `#${encodeURIComponent(id)}`}, id));
  const ids = (label, list) => list.length > 0 && [box('dt', label), box('dd', list.map(link))];
  return box('dl', chips('Fails', 'span.chip.bad', bug.builds.filter(build => !passes(build))),
      chips('Passes', 'span.chip.good', bug.builds.filter(passes)), settings('Seen with', true),
      settings('Right with', false), ids('Also found as', bug.aliases), ids('Possibly related', bug.possibly_related),
      bug.known_as && [box('dt', 'In the catalogue as'), box('dd', bug.known_as)],
      box('dt', 'Features'), box('dd', bug.features.join(', ')), box('dt', 'Id'),
      box('dd', element('a', {href: `#${encodeURIComponent(bug.id)}`}, bug.id), bug.origin && ` from ${bug.origin}`));
}

function replayOf(bug) {
  const command = code(bug.replay);
  // Without a clipboard, the command is at least selected.
  const copy = async ({target}) => {
    getSelection().selectAllChildren(command);
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(bug.replay);
    target.textContent = 'Copied';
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
  };
  const buttons = kinds.map(kind => element('button', {click: () => show(kind)}, kind.toUpperCase()));
  // The PTX of a ptxas bug is right.
  show(bug.stage === 'ptxas' && failing.sass.text ? 'sass' : kinds[0]);
  return box('div.part.wide', box('div.switch', box('h3', 'Compiled code'), buttons), panes);
}

// Backticks mark code.
const prose = text => text.split('`').map((piece, index) => index % 2 ? box('code', piece) : piece);

function detailsOf(bug) {
  const {evidence} = bug;
  return box('div.details',
      box('div',
          evidence ? part('Reduced kernel', excerpt(evidence.kernel, CUDA)) :
                     note('The files of this finding could not be read.'),
          part('Replay', replayOf(bug))),
      box('div', evidence && part('Expected and actual', outcomeOf(bug)),
          part('Workaround', box('p', prose(bug.workaround || 'No change to the source was found that cures it.'))),
          part('Builds', buildsOf(bug))),
      evidence && listingsOf(bug));
}
