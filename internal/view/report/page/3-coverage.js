
const measured = [...files.values()].filter((file) => file.module).map((file) => {
  const [covered, missed] = [(file.covered?.length ?? 0) + (file.partly?.length ?? 0), file.missed?.length ?? 0];
  return { file, covered, missed, key: file.path.toLowerCase() };
});

/** @param {{file?: string, line?: number}} wanted @returns {Element} */
function coverageView(wanted) {
  const first = measured.find((entry) => entry.file.path === wanted.file);
  const menus = [{ name: 'module', of: (entry) => entry.file.module }, { name: 'file', of: (entry) => (entry.file.changed ? 'changed' : 'unchanged') }];
  const label = ({ file, covered, missed }) => [baseName(file.path), el('small', {}, `${file.module} · ${covered} of ${covered + missed} lines${file.changed ? ' · changed' : ''}`)];
  const detail = (entry) => [
    source(entry.file.path, entry === first ? wanted.line : entry.file.changed?.[0][0] ?? entry.file.missed?.[0]),
    el('div', { class: 'legend' }, Object.entries({ covered: '✓ covered', partly: '~ some branches missed', missed: '✗ missed', changed: 'changed' })
      .map(([kind, text]) => el('span', { class: kind }, text))),
  ];
  return filtered('files', measured, menus, (left) => chooser(left, first, label, detail));
}

/** @returns {Element} */
function riskView() {
  const methods = result.risk.map((method) => ({ ...method, key: `${method.method} ${method.file}`.toLowerCase() }));
  const menus = [{ name: 'module', of: (method) => method.module }, { name: 'method', of: (method) => (method.changed ? 'changed' : 'unchanged') }];
  return filtered('methods', methods, menus, (left) => table(['Risk', 'Method', 'Module', 'Complexity', 'Uncovered', 'Dependents', 'Commits'], left, (method) => row(
    method.score, el('td', { class: 'name' }, link(method.method, () => show('Coverage', method))), method.module,
    method.complexity, `${method.uncovered_percent}%`, method.dependents, method.commits)));
}
