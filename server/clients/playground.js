// Drives the playground in Chromium. playground_test.go starts the servers and sets the environment.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const { CHROMIUM, SCRATCH, OPEN_URL, KEYED_URL, LAYA_API_KEY } = process.env;
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

// Any uncaught error, breach of the content policy or request to another origin fails the test.
function pageTest(name, { url = OPEN_URL, ...options }, body) {
  test(name, async () => {
    const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
    const response = await page.goto(url);
    assert.match(response.headers()["content-security-policy"], /^default-src 'none'/);
    await body(page);
    await page.close();
    assert.deepEqual(faults, []);
  });
}

async function decide(page, key = "Control+Enter") {
  const [response] = await Promise.all([page.waitForResponse("**/v1/decide"), page.keyboard.press(key)]);
  await page.locator("#answers[aria-busy=false]").waitFor({ state: "attached" });
  return response;
}

const texts = (page, selector) => page.locator(selector).allTextContents();

pageTest("the keyboard alone gets values, bars and the time", {}, async (page) => {
  for (const id of ["text", "schema", "long", "confidence", "decide"]) {
    await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => document.activeElement.id), id);
  }
  const { values, probabilities } = await (await decide(page, "Enter")).json();
  assert.deepEqual(await texts(page, "article h3"), ["department", "urgency", "needs_human"]);
  assert.deepEqual((await texts(page, "article code")).map((value) => JSON.parse(value)), Object.values(values));
  const widths = await page.$$eval(".bar", (bars) => bars.map((bar) => bar.firstChild.offsetWidth / bar.offsetWidth));
  const expected = Object.values(probabilities).flatMap(Object.values);
  assert.equal(widths.length, 8);
  widths.forEach((width, i) => assert.ok(Math.abs(width - expected[i]) < 0.01, `bar ${i} is ${width}, not ${expected[i]}`));
  assert.match(await page.textContent("#status"), /^\d+ ms \(\d+ in the model\) · \d+ tokens/);
  assert.equal(await page.isVisible("#key"), false);
});

pageTest("cuts, abstentions and refusals are shown", {}, async (page) => {
  await page.fill("#text", "On and on. ".repeat(100));
  const { usage } = await (await decide(page)).json();
  assert.match(await page.textContent("#cuts"), new RegExp(`${usage.state_tokens_dropped} of its ${usage.state_tokens} tokens`));
  await page.check("#long");
  await page.fill("#confidence", "1");
  await decide(page);
  assert.doesNotMatch(await page.textContent("#cuts"), /text was cut/);
  assert.deepEqual(await texts(page, "article code"), ["null", "null", "null"]);

  await page.fill("#schema", '{"type": "object", "properties": {"name": {"type": "string"}}}');
  await decide(page);
  assert.match(await page.textContent("#error"), /properties\.name/);
  assert.deepEqual(await texts(page, "article"), []);
  await page.fill("#schema", '{}, "model": "x"');
  await page.click("#decide");
  await page.getByRole("alert").getByText("The schema is not JSON").waitFor();
  assert.ok(await page.isDisabled("#copy"));
});

pageTest("bars are labelled with the schema's own values", {}, async (page) => {
  await page.fill("#schema", `{"type": "object", "properties": {
    "stars": {"type": "integer", "minimum": 3, "maximum": 5}, "id": {"enum": [12345678901234567891, 12345678901234567892]}}}`);
  await decide(page);
  assert.deepEqual(await texts(page, ".option bdi"), ["3", "4", "5", "12345678901234567891", "12345678901234567892"]);
  assert.match((await texts(page, "article code"))[1], /^1234567890123456789[12]$/);
});

pageTest("markup stays text, and a narrow dark screen does not scroll sideways", { viewport: { width: 320, height: 640 }, colorScheme: "dark" }, async (page) => {
  const markup = `<img src=x><b>${"wide".repeat(20)}`;
  await page.fill("#schema", JSON.stringify({ type: "object", properties: { [markup]: { enum: [markup, "other"] } } }));
  await decide(page);
  assert.deepEqual(await texts(page, "article h3, .option bdi"), [markup, markup, "other"]);
  assert.equal(await page.locator("img, b").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  assert.ok((await page.locator("article").boundingBox()).y < 640, "the result is out of sight");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await page.emulateMedia({ colorScheme: "light" });
  assert.notEqual(await background(), dark);
});

pageTest("the key is asked for, and the copied calls give the page's answer", { url: KEYED_URL }, async (page) => {
  const text = "It's \"`echo a`\" $(echo b) $HOME \\` \\n %s $& \ufeff\u202e\u0085\u{e0041} é😀\nJSON\n\t'";
  const schema = '{"type": "object", "properties": {\n\t"z": {"enum": ["it\'s", "`b`", 1.0]}, "2": {"type": "boolean"}}}';
  await page.fill("#text", text);
  await page.fill("#schema", schema);
  assert.equal((await decide(page)).status(), 401);
  await page.keyboard.type("wrong é");
  await decide(page, "Enter");
  assert.match(await page.textContent("#error"), /refused this API key/);
  await page.fill("#key", LAYA_API_KEY);
  const response = await decide(page, "Enter");
  assert.equal(response.request().postDataJSON().state, text);
  assert.match(response.request().postData(), /"z": .* 1\.0\]\}, "2"/);

  for (const [language, file, ...command] of [["curl", "call.sh", "sh"], ["go", "main.go", "go", "run"]]) {
    await page.check(`[value=${language}]`);
    await page.click("#copy");
    await page.getByText("Copied.").waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.ok(!copied.includes(LAYA_API_KEY));
    writeFileSync(`${SCRATCH}/${file}`, copied);
    assert.equal(execFileSync(command[0], [...command.slice(1), file], { cwd: SCRATCH, encoding: "utf8" }), await response.text());
  }
});
