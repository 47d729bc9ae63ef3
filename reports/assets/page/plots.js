// Plots over the campaign's time. Only the curve is SVG, so that labels keep their size at any width.

function drawing(line, area) {
  const svg = document.getElementById('curve').content.firstElementChild.cloneNode(true);
  svg.querySelector('.line').setAttribute('d', line);
  svg.querySelector('.area').setAttribute('d', area);
  return svg;
}

// The least of 1, 2, 5, 10, 20... that covers the range in at most so many steps.
function roundStep(range, steps) {
  const power = 10 ** Math.floor(Math.log10(range / steps));
  return power * [1, 2, 5, 10].find(factor => factor * power * steps >= range);
}

const multiples = (step, most) => Array.from({length: Math.floor(most / step + 1e-9) + 1}, (_, index) => index * step);

// `points` are [seconds, value] in order of time. With `steps`, a value holds until the next. `headline` is a value
// and its words, for when the pointer is elsewhere.
function plot({heading, unit, points, end, steps, missing, headline, remark}) {
  if (points.length === 0 || end <= 0) return card(heading, note(missing));
  const highest = points.reduce((most, [, value]) => Math.max(most, value), 1);
  const step = Math.max(roundStep(highest, 4), 1);
  const top = step * Math.ceil(highest / step);
  const x = seconds => (100 * seconds / end).toFixed(2);
  const y = value => (100 - 100 * value / top).toFixed(2);
  const line = `M0 ${y(points[0][1])}` +
      points.map(([seconds, value]) => steps ? `H${x(seconds)}V${y(value)}` : `L${x(seconds)} ${y(value)}`).join('') +
      'H100';

  const readout = box('p.readout');
  const read = ([seconds, value]) =>
      readout.replaceChildren(box('b', number(value)), ` ${unit} at ${duration(seconds)}`);
  const readLast = () => headline ? readout.replaceChildren(box('b', number(headline[0])), ` ${headline[1]}`) :
                                    read([end, points.at(-1)[1]]);
  const readAtPointer = ({clientX, currentTarget}) => {
    const {left, width} = currentTarget.getBoundingClientRect();
    read(points.findLast(([seconds]) => seconds <= end * (clientX - left) / width) ?? points[0]);
  };
  readLast();

  const [length, name] = timeUnit(end);
  const times = multiples(roundStep(end / length, 5), end / length);
  return card(heading, readout,
      element('div.plot', {role: 'img', 'aria-label': heading, pointermove: readAtPointer, pointerleave: readLast},
          multiples(step, top).map(value => element('span.level', {style: `top:${y(value)}%`}, box('i', brief(value)))),
          times.map(time => element('span.time', {style: `left:${x(time * length)}%`}, `${brief(time)} ${name}`)),
          drawing(line, `${line}V100H0Z`)),
      Boolean(remark) && note(remark));
}

// Over spans long enough that a batch more or less does not show.
function throughput(timeline, end) {
  const points = [];
  let from = {seconds: 0, programs: 0};
  for (const moment of timeline) {
    const span = moment.seconds - from.seconds;
    if (span <= end / 50) continue;
    points.push([moment.seconds, Math.max(0, moment.programs - from.programs) / span]);
    from = moment;
  }
  return points;
}

// Whether going on is worth it.
function newBugsPlot(found, end, missing) {
  const PERIODS = 8;
  const period = end / PERIODS;
  const counts = Array(PERIODS).fill(0);
  for (const time of found) ++counts[Math.min(Math.floor(time / period), PERIODS - 1)];
  const lately = counts.at(-1) + counts.at(-2);
  return plot({
    heading: 'New bugs', unit: `in ${duration(period)}, starting`, steps: true, end, missing,
    points: counts.map((count, index) => [index * period, count]),
    headline: [lately, `in the last ${duration(2 * period)}`],
    remark: found.length > 0 && `The latest came ${duration(end - found.at(-1))} before the end.`
  });
}

function progressOf({findings, timeline, seconds, programs}) {
  const found = findings.map(bug => bug.first_seen_seconds).sort((one, other) => one - other);
  const end = Math.max(seconds, found.at(-1) ?? 0);
  const missing = 'Nothing has been recorded.';
  const bugs = [[0, 0], ...found.map((time, index) => [time, index + 1])];
  const coverage = timeline.filter(moment => moment.coverage > 0).map(moment => [moment.seconds, moment.coverage]);
  return box('div.cards.pairs',
      plot({heading: 'Distinct bugs', unit: 'found', points: bugs, steps: true, end, missing}),
      newBugsPlot(found, end, missing),
      plot({heading: 'Coverage', unit: 'compiler features', points: coverage.length ? [[0, 0], ...coverage] : [], end,
            missing}),
      plot({heading: 'Throughput', unit: 'programs/s', points: throughput(timeline, end), end, missing,
            headline: [programs / seconds, 'programs/s on average']}));
}
