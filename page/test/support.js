// What the tests share. `LOUPEC` names the compiler, `BROWSER` is `chromium` or `firefox`, and
// `BROWSER_PATH` says where that is if it is not on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, delimiter, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const site = join(root, "target/site");
export const binary =
  process.env.LOUPEC ?? resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/loupec");
export const EXAMPLES = readdirSync(join(root, "examples"), { recursive: true })
  .filter((name) => name.endsWith(".c"))
  .map((name) => `examples/${name}`);
export const SIZES = {
  projector: { width: 1024, height: 768 },
  phone: { width: 390, height: 760 },
};

const folder = mkdtempSync(join(tmpdir(), "loupec-page-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function loupec(...words) {
  return execFileSync(binary, words, {
    cwd: root,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1e9,
  });
}

export function program(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Whole numbers below a bound, the same on every run. */
export function seeded(seed) {
  return (bound) => {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  };
}

function launch() {
  const isFirefox = process.env.BROWSER === "firefox";
  const names = isFirefox
    ? ["firefox-esr", "firefox"]
    : ["chromium", "chromium-browser", "google-chrome"];
  const places = process.env.PATH.split(delimiter).flatMap((path) =>
    names.map((name) => join(path, name)),
  );
  const forRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return puppeteer.launch({
    browser: isFirefox ? "firefox" : "chrome",
    executablePath: process.env.BROWSER_PATH ?? places.find(existsSync),
    args: isFirefox
      ? []
      : ["--disable-gpu", "--disable-quic", "--disable-component-update", ...forRoot],
  });
}

/** A plain static host. The site lies under a path, and the compiler has no media type. */
function serve() {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const server = createServer((request, response) => {
    const [, shelf, path] =
      /^\/(reports|some\/course)\/(.*)/.exec(decodeURIComponent(request.url)) ?? [];
    const file = shelf && join(shelf === "reports" ? folder : site, path || "index.html");
    if (!file || !existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": types[extname(file)] ?? "application/octet-stream" });
    response.end(readFileSync(file));
  });
  return new Promise((done) => server.listen(0, "127.0.0.1", () => done(server)));
}

export async function startBrowsing() {
  const [browser, server] = await Promise.all([launch(), serve()]);
  const host = `http://127.0.0.1:${server.address().port}/`;

  /** Opens a page for `use` as a new visitor, and demands that it neither fails nor strays. */
  async function withPage(path, mayFetch, size, use) {
    const context = await browser.createBrowserContext();
    const page = await context.newPage();
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(host + mayFetch) && !/^(data|blob|about):/.test(url)) problems.push(url);
    });
    try {
      await page.setViewport(size);
      await page.goto(host + path);
      await use(page);
    } finally {
      await context.close();
      assert.deepEqual(problems, [], path);
    }
  }

  return {
    withReport(file, options, use, size = SIZES.projector, input = "") {
      const name = `${basename(file)}.html`;
      const words = ["report", file, "-o", join(folder, name), ...options];
      execFileSync(binary, words, { cwd: root, input, stdio: "pipe" });
      const path = `reports/${encodeURIComponent(name)}`;
      return withPage(path, path, size, use);
    },
    withSite: (path, use, size = SIZES.projector) =>
      withPage(`some/course/${path}`, "some/course/", size, use),
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** Goes to a place as a link would. */
export function visit(page, place) {
  return page.evaluate(
    (fragment) => {
      history.replaceState(null, "", `#${fragment}`);
      dispatchEvent(new Event("popstate"));
    },
    String(new URLSearchParams(place)),
  );
}

export function texts(page, selector) {
  return page.$$eval(selector, (all) => all.map((element) => element.textContent));
}

export async function text(page, selector) {
  return (await texts(page, selector)).join("\n");
}

export async function count(page, selector) {
  return (await texts(page, selector)).length;
}

/** Waits until the text of the elements matches. */
export async function until(page, selector, pattern) {
  const deadline = Date.now() + 60_000;
  while (!pattern.test(await text(page, selector))) {
    if (Date.now() > deadline) assert.match(await text(page, selector), pattern);
    await new Promise((done) => setTimeout(done, 20));
  }
}

/** Presses the browser's Back button, and waits until the page has answered. */
export function back(page) {
  return page.evaluate(
    () =>
      new Promise((done) => {
        addEventListener("popstate", () => done(), { once: true });
        history.back();
      }),
  );
}

/** Clicks with the mouse on an element whose text matches. */
export async function clickOn(page, selector, pattern) {
  const index = (await texts(page, selector)).findIndex((found) => pattern.test(found));
  assert.ok(index >= 0, `no ${selector} has ${pattern}`);
  // What comes into sight is only then laid out, which can move it.
  await page.$$eval(
    selector,
    async (all, at) => {
      all[at].scrollIntoView({ block: "center", inline: "center" });
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    },
    index,
  );
  await (await page.$$(selector))[index].click();
}

/** Replaces the text of a field or of the editor, key by key. */
export async function retype(page, selector, keys) {
  await page.focus(selector);
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.keyboard.press("Backspace");
  await page.keyboard.type(keys);
}

const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Demands that axe finds nothing serious, and that the page is no wider than its window. */
export async function assertAccessible(page, what) {
  await page.evaluate(`window.axe || (() => { ${axe}\n })(); 0`);
  const faults = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    const isTooWide = document.documentElement.scrollWidth > innerWidth;
    return [
      ...serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      ...(isTooWide ? ["too wide"] : []),
    ];
  });
  assert.deepEqual(faults, [], what);
}
