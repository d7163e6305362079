// Stands in for upload-artifact, download-artifact, cache/restore and cache/save, by copying folders.
// It refuses what the real ones refuse. The rig copies it next to an action.yml for each.
const fs = require('fs');
const path = require('path');

const env = process.env;
const store = env.STAND_IN_STORE;
const kind = fs.readFileSync(path.join(__dirname, 'kind'), 'utf8');

/** @param {string} name @returns {string} */
const input = (name) => (env[`INPUT_${name.toUpperCase()}`] || '').trim();

/** @param {string} dir @returns {string[]} */
const list = (dir) => (fs.existsSync(dir) ? fs.readdirSync(dir) : []);

/** @param {boolean} condition @param {string} message */
function demand(condition, message) {
  if (!condition) throw new Error(message);
}

/** @param {string} dir @param {boolean} withHidden @returns {string[]} */
function filesBelow(dir, withHidden) {
  if (!fs.existsSync(dir)) return [];
  return fs.readdirSync(dir, { recursive: true })
    .filter((file) => fs.statSync(path.join(dir, file)).isFile())
    .filter((file) => withHidden || !/(^|\/)\./.test(file));
}

/** File modes are lost, as in an artifact. @param {string} from @param {string} to @param {string[]} files */
function copy(from, to, files) {
  for (const file of files) {
    fs.mkdirSync(path.dirname(path.join(to, file)), { recursive: true });
    fs.writeFileSync(path.join(to, file), fs.readFileSync(path.join(from, file)));
  }
}

/** Entries are scoped to a ref, and their identity includes the path. @param {string} ref @returns {string} */
const cacheScope = (ref) => path.join(store, 'caches', encodeURIComponent(ref), encodeURIComponent(input('path')));

/** @returns {string[]} */
const cachePaths = () => input('path').split('\n').map((line) => line.trim().replace(/^~/, env.HOME));

const actions = {
  'upload-artifact': () => {
    const target = path.join(store, 'artifacts', env.GITHUB_RUN_ID, input('name'));
    const isFile = fs.existsSync(input('path')) && fs.statSync(input('path')).isFile();
    const files = isFile ? [path.basename(input('path'))] : filesBelow(input('path'), false);
    demand(input('name') !== '' && !/["<>|*?:\r\n\\/]/.test(input('name')), `bad artifact name ${input('name')}`);
    demand(!files.some((file) => /["<>|*?:\r\n]/.test(file)), `bad path among ${files}`);
    demand(!fs.existsSync(target) || input('overwrite') === 'true', `409: ${input('name')} exists`);
    if (files.length === 0) return;
    fs.rmSync(target, { recursive: true, force: true });
    copy(isFile ? path.dirname(input('path')) : input('path'), target, files);
  },
  'download-artifact': () => {
    demand(!input('run-id') || input('github-token') !== '', "another run's artifacts need a token");
    const run = path.join(store, 'artifacts', input('run-id') || env.GITHUB_RUN_ID);
    const pattern = new RegExp(`^${input('pattern').replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
    const names = list(run).filter((name) => pattern.test(name));
    for (const name of names) {
      const flat = names.length === 1 || input('merge-multiple') === 'true';
      copy(path.join(run, name), path.join(input('path'), flat ? '' : name), filesBelow(path.join(run, name), true));
    }
  },
  restore: () => {
    demand(input('key') !== '' && input('key').length <= 512 && !input('key').includes(','), `bad key ${input('key')}`);
    fs.appendFileSync(env.GITHUB_OUTPUT, `cache-primary-key=${input('key')}\n`);
    for (const scope of [env.GITHUB_REF, 'refs/heads/main'].map(cacheScope)) {
      const newest = list(scope)
        .filter((key) => key === input('key') || (input('restore-keys') !== '' && key.startsWith(input('restore-keys'))))
        .map((key) => path.join(scope, key))
        .sort((a, b) => fs.statSync(b).birthtimeMs - fs.statSync(a).birthtimeMs)[0];
      if (!newest) continue;
      fs.appendFileSync(env.GITHUB_OUTPUT, `cache-hit=${path.basename(newest) === input('key')}\n`);
      return cachePaths().forEach((to, i) => copy(path.join(newest, `${i}`), to, filesBelow(path.join(newest, `${i}`), true)));
    }
  },
  save: () => {
    const entry = path.join(cacheScope(env.GITHUB_REF), input('key'));
    demand(!fs.existsSync(entry), `the key ${input('key')} exists`);
    demand(cachePaths().some((from) => fs.existsSync(from)), `${input('path')} does not exist`);
    fs.mkdirSync(entry, { recursive: true });
    cachePaths().forEach((from, i) => copy(from, path.join(entry, `${i}`), filesBelow(from, true)));
  },
};

actions[kind]();
