
/** Each shard is drawn from its own start, to one scale. @returns {Element} */
function timelineView() {
  const lengthOf = (shard) => (shard.tasks ?? []).reduce((most, task) => Math.max(most, task.end_ms - shard.start_ms), 1);
  const longest = Math.max(...data.shards.map(lengthOf));
  return el('div', {}, data.shards.map((shard) => {
    const tracks = [];
    for (const task of (shard.tasks ?? []).toSorted((a, b) => a.start_ms - b.start_ms)) {
      const track = tracks.find((one) => one.end <= task.start_ms) ?? tracks[tracks.push({ box: el('div', { class: 'track' }) }) - 1];
      const [left, width] = [task.start_ms - shard.start_ms, task.end_ms - task.start_ms].map((ms) => 100 * ms / longest);
      const isLeg = shard.legs?.includes(task.path);
      const text = `${task.path}: ${task.outcome}, ${duration(task.end_ms - task.start_ms)}`;
      track.end = task.end_ms;
      track.box.append(el('div', {
        class: `bar ${isLeg ? 'leg' : ''} ${task.outcome === 'failed' ? 'failed' : ''}`, style: `left:${left}%;width:${width}%`, title: text, 'aria-label': text, tabindex: isLeg ? 0 : -1,
      }, task.path));
    }
    return el('section', {}, el('h2', {}, shard.id, el('span', { class: 'dim' }, ` ${duration(lengthOf(shard))}`)), tracks.map((track) => track.box));
  }), el('p', { class: 'dim' }, 'Coloured bars are test tasks, and grey ones what they need. The gap in front is Gradle starting.'));
}

/** @returns {Element} */
const screenshotsView = () => el('div', {}, data.images.map((image) => (
  el('figure', {}, el('img', { src: `data:image/png;base64,${image.data}`, alt: image.file }), el('figcaption', { class: 'name' }, image.file)))));

/** @param {string} name @param {(point: object) => number|null} valueOf @returns {Child} */
function chart(name, valueOf) {
  const points = data.trend.filter((point) => valueOf(point) !== null);
  if (points.length === 0) return null;
  const [low, high] = [Math.min(...points.map(valueOf)), Math.max(...points.map(valueOf))];
  const at = (point, i) => [60 + 640 * i / Math.max(1, points.length - 1), 100 - 85 * (valueOf(point) - low) / (high - low || 1)];
  const day = (point) => new Date(point.time_ms).toISOString().slice(0, 10);
  return el('section', {}, el('h2', {}, name), el('svg', { class: 'chart', viewBox: '0 0 720 125', role: 'img', 'aria-label': `${name}: ${points.map(valueOf).join(', ')}` },
    el('polyline', { points: points.map(at).join(' ') }),
    points.map((point, i) => el('circle', { cx: at(point, i)[0], cy: at(point, i)[1], r: 3 }, el('title', {}, `${day(point)} ${point.commit.slice(0, 7)}: ${valueOf(point)}`))),
    high > low && el('text', { x: 0, y: 19 }, number(high)), el('text', { x: 0, y: 104 }, number(low)),
    el('text', { x: 60, y: 121 }, day(points[0])), el('text', { x: 700, y: 121, 'text-anchor': 'end' }, day(points.at(-1)))));
}

/** @returns {Element} */
const trendsView = () => el('div', {}, el('p', { class: 'dim' }, 'Runs of the default branch.'), chart('Line coverage in percent', (point) => point.coverage),
  chart('Tests', (point) => point.tests.total), chart('Failed', (point) => point.tests.failed), chart('Flaky', (point) => point.tests.flaky));
