
/** Each view, if it has anything to show. @type {Map<string, (wanted: object) => Element>} */
const views = new Map([
  ['Failures', failuresView, failures], ['Modules', modulesView, [...result.modules, ...result.skipped]], ['Tests', testsView, data.suites],
  ['Benchmarks', benchmarksView, result.benchmark?.scores], ['Coverage', coverageView, measured], ['Risk', riskView, result.risk],
  ['Timeline', timelineView, data.shards], ['Screenshots', screenshotsView, data.images], ['Trends', trendsView, data.trend],
].filter(([, , content]) => content?.length));

const panel = el('main', { role: 'tabpanel' });
const tabs = new Map([...views.keys()].map((name) => [name, el('button', { role: 'tab', click: () => show(name) }, name)]));

/** @param {string} name @param {object} wanted */
function show(name, wanted = {}) {
  if (!views.has(name)) return;
  const leavesPanel = panel.contains(document.activeElement);
  for (const [other, tab] of tabs) {
    tab.setAttribute('aria-selected', other === name);
    tab.tabIndex = other === name ? 0 : -1;
  }
  panel.setAttribute('aria-label', name);
  panel.replaceChildren(views.get(name)(wanted));
  if (leavesPanel) tabs.get(name).focus();
}

function switchTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
}

/** @returns {Element} */
function figures() {
  const figure = (value, label, kind = '') => el('div', {}, el('b', { class: kind }, value), el('span', { class: 'dim' }, label));
  const { coverage } = result;
  const changed = coverage.patch ? coverage.patch.covered_lines + coverage.patch.missed_lines : 0;
  return el('div', { class: 'figures' },
    ['passed', 'failed', 'skipped', 'flaky', 'quarantined'].map((status) => result.tests[status] > 0 && figure(number(result.tests[status]), status, status)),
    coverage.total_lines > 0 && !coverage.partial && figure(`${coverage.line_coverage_percent}%`, `of ${number(coverage.total_lines)} lines`),
    changed > 0 && !coverage.patch.partial && figure(`${coverage.patch.covered_lines} of ${changed}`, 'changed lines'));
}

/** @param {object[]} problems @param {string} kind @returns {Element} */
function problemList(problems, kind) {
  const box = el('div');
  const listed = problems.filter((problem) => problem.code !== 'module_failed' || problem.task);
  return el('div', {}, box, paged(box, listed, (problem) => el('div', { class: `problem ${kind}` }, el('code', {}, problem.code), ' ', problem.message)));
}

document.title = `${data.headline} · kmp-test`;
document.body.append(
  el('header', {},
    el('div', {}, el('h1', { class: result.status === 'ok' ? 'ok' : 'failed' }, data.headline),
      el('div', { class: 'dim' }, [data.name, `kmp-test ${result.subcommand}`, result.origin?.head_sha.slice(0, 7), duration(result.duration_ms)].filter(Boolean).join(' · '))),
    el('button', { class: 'plain', click: switchTheme }, 'Light / dark')),
  figures(), problemList(result.errors, 'error'), problemList(result.warnings, 'warning'),
  el('div', { role: 'tablist', keydown: (event) => stepFocus(event, 'ArrowLeft', 'ArrowRight') }, [...tabs.values()]), panel);
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target.tagName === 'INPUT') return;
  event.preventDefault();
  panel.querySelector('input')?.focus();
});
show(views.keys().next().value);
