
// In the order of the Go side's junit.Status.
const STATUSES = ['passed', 'skipped', 'failed', 'flaky', 'quarantined'];

const failures = [
  ...result.errors.flatMap((error) => (error.compile_failures ?? []).flatMap((failure) => (failure.diagnostics ?? []).map((found) => (
    { ...found, module: error.module ?? '', test: failure.task || 'Build script', cause: found.message, tasks: [failure.task || 'configuration'] })))),
  ...result.modules.flatMap((module) => (module.test_failures ?? []).map((failure) => ({ ...failure, module: module.name }))),
].map((failure) => ({ ...failure, key: `${failure.module} ${failure.test} ${failure.cause}`.toLowerCase() }));

/** @param {object} failure @returns {Child[]} */
function failureDetail(failure) {
  const notes = [
    `Failed on ${failure.tasks.join(', ')}.`,
    failure.passed_on && `Passed on ${failure.passed_on.join(', ')}.`,
    failure.quarantined && `Quarantined: ${failure.quarantined}.`,
    { true: 'New failure.', false: 'Also fails on the default branch.' }[failure.new],
  ];
  return [
    el('h2', {}, failure.test), el('div', { class: 'dim' }, notes.filter(Boolean).join(' ')), el('pre', {}, failure.cause),
    failure.file && source(failure.file, failure.line, 9),
    failure.thrown_at && el('div', {}, el('h2', {}, 'Thrown at'), source(failure.thrown_at.file, failure.thrown_at.line, 5)),
    failure.trace && el('details', {}, el('summary', {}, 'Stack trace'), el('pre', {}, failure.trace)),
  ];
}

/** @param {{failure?: object}} wanted @returns {Element} */
function failuresView(wanted) {
  const label = (failure) => [failure.test.replace(/^([a-z]\w*\.)+(?=[A-Z])/, ''), el('small', {}, `${failure.module} · ${failure.tasks.join(', ')}`)];
  return filtered('failures', failures, [{ name: 'module', of: (failure) => failure.module }], (left) => chooser(left, wanted.failure, label, failureDetail));
}

/** @type {object[]|undefined} */
let everyTest;

/** @param {{module?: string, task?: string}} wanted @returns {Element} */
function testsView(wanted) {
  everyTest ??= (data.suites ?? []).flatMap((suite) => (suite.names ?? []).map((name, i) => (
    { suite, name, status: STATUSES[suite.statuses[i]], ms: suite.ms[i], key: name.toLowerCase() })));
  const menus = [
    { name: 'status', of: (test) => test.status },
    { name: 'module', of: (test) => test.suite.module, chosen: wanted.module },
    { name: 'target', of: (test) => test.suite.task, chosen: wanted.task },
  ];
  return filtered('tests', everyTest, menus, (left) => table(['Status', 'Test', 'Module', 'Target', 'Time'], left, (test) => {
    const failure = failures.find((one) => one.test === test.name && one.module === test.suite.module && one.tasks.includes(test.suite.task));
    const name = el('td', { class: 'name' }, failure ? link(test.name, () => show('Failures', { failure })) : test.name);
    return row(el('td', { class: test.status }, test.status), name, test.suite.module, test.suite.task, duration(test.ms));
  }));
}

/** @returns {Element} */
function modulesView() {
  const tasks = [...new Set(result.modules.flatMap((module) => (module.legs ?? []).map((leg) => leg.task)))].sort();
  const percents = new Map((result.coverage.module_results ?? []).map((module) => [module.module, module.line_coverage_percent]));
  function cell(module, leg) {
    if (!leg) return '';
    const texts = { passed: `✓ ${number(leg.tests.passed)}`, reused: `✓ ${number(leg.tests.passed)} reused`, failed: `✗ ${leg.tests.failed} of ${number(leg.tests.total)}` };
    const click = () => show('Tests', { module: module.name, task: leg.task });
    return el(leg.tests.total > 0 && leg.status !== 'reused' ? 'button' : 'span', { class: leg.status, click }, texts[leg.status] ?? leg.status);
  }
  return el('div', {},
    table(['Module', ...tasks, 'Lines'], result.modules, (module) => row(
      module.name, ...tasks.map((task) => cell(module, module.legs?.find((leg) => leg.task === task))), percents.get(module.name)?.toFixed(1).concat('%'))),
    result.skipped.length > 0 && [el('h2', {}, 'Left out'), table(['Leg', 'Why'], result.skipped, (skip) => row(skip.task ?? skip.module, skip.reason))]);
}

/** @returns {Element} */
const benchmarksView = () => table(['Benchmark', 'Task', 'Score', 'Change'], result.benchmark.scores, (score) => row(
  el('td', { class: 'name' }, `${score.name} ${score.params ?? ''} ${score.metric}`), score.task, `${score.score.toPrecision(4)} ${score.unit}`,
  score.verdict && el('span', { class: score.verdict }, `${score.change_percent}%, ${score.verdict}`)));
