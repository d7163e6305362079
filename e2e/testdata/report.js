// Drives a report in Chromium, and prints what it saw as JSON. Arguments: the page, a search, and a folder for screenshots.
const { chromium } = require('playwright-core');
const [file, search, shots] = process.argv.slice(2);

(async () => {
  const browser = await chromium.launch({ executablePath: process.env.CHROME_BIN, args: ['--disable-background-networking', '--disable-component-update'] });
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 } });
  const seen = { requests: [], errors: [] };
  page.on('request', (request) => /^data:/.test(request.url()) || seen.requests.push(request.url()));
  page.on('pageerror', (error) => seen.errors.push(error.message));
  page.on('console', (message) => seen.errors.push(message.text()));
  const tab = (name) => page.getByRole('tab', { name, exact: true });
  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

  const started = Date.now();
  await page.goto(`file://${file}`);
  await tab('Tests').click();
  seen.all = await page.getByRole('status').textContent();
  await page.keyboard.press('/');
  await page.keyboard.insertText(search);
  await page.getByLabel('status', { exact: true }).selectOption('failed');
  seen.filtered = await page.getByRole('status').textContent();
  seen.usable_ms = Date.now() - started;

  seen.name = await page.locator('td .link').first().textContent();
  await page.locator('td .link').first().press('Enter');
  seen.opened = await page.locator('.detail h2').first().textContent();
  seen.marked = Number(await page.locator('.marked').first().getAttribute('data-line'));
  seen.markedText = await page.locator('.marked').first().textContent();

  // By keyboard, through every view.
  seen.views = [];
  for (let last; last !== seen.views.at(-1) || !last; await page.keyboard.press('ArrowRight')) {
    last = seen.views.at(-1);
    const name = await page.getByRole('tabpanel').getAttribute('aria-label');
    if (name !== last) seen.views.push(name);
    if (name === 'Coverage') seen.missed = await page.locator('.line.missed').count();
    if (name === 'Screenshots') seen.imageWidth = await page.locator('img').first().evaluate((image) => image.decode().then(() => image.naturalWidth));
    seen.injected = (seen.injected ?? 0) + await page.locator('#injected').count();
    if (shots) await page.screenshot({ path: `${shots}/${name}.png` });
  }
  const light = await ground();
  await page.emulateMedia({ colorScheme: 'dark' });
  seen.hasDark = light !== await ground();
  await tab('Failures').click();
  if (shots) await page.screenshot({ path: `${shots}/dark.png` });
  console.log(JSON.stringify(seen));
  await browser.close();
})();
