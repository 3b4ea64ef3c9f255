// Writes the playground: `node site/build.js COMPILER.wasm FOLDER`. `page/build` calls it.

import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { runCommand } from "../src/playground/command.js";
import { compilingOptions } from "./commands.js";
import { manualPages } from "./manual.js";

const [compilerPath, site] = process.argv.slice(2);
const root = fileURLToPath(new URL("../..", import.meta.url));
const compiler = await WebAssembly.compile(readFileSync(compilerPath));

/** @param {string} path From the repository's root. */
function read(path) {
  return readFileSync(join(root, path), "utf8");
}

/** @param {string[]} words */
async function loupec(...words) {
  let printed = "";
  await runCommand(compiler, { words, files: { "empty.c": "" } }, (_, text) => {
    printed += text;
  });
  return printed;
}

async function examples() {
  const welcome = {
    file: "program.c",
    code: read("page/src/playground/welcome.c"),
    view: "nests",
    matrix: "1,1;1,0",
  };
  const listed = [...(await loupec("examples")).matchAll(/^(\S+)\.c +(.*)$/gm)].map(
    ([, name, summary]) => ({
      title: `${name}: ${summary.replace(/\.$/, "").replace(/^(.{60}\S*) .+/, "$1…")}`,
      place: { file: `examples/${name}.c`, code: read(`examples/${name}.c`), ...firstSight(name) },
    }),
  );
  return [{ title: "A wavefront", place: welcome }, ...listed];
}

/**
 * An example opens at the pass that it is named after, and with the options that its comment gives.
 * @param {string} name
 */
function firstSight(name) {
  const [, line = ""] = /^\/\/ +loupec (.*)/m.exec(read(`examples/${name}.c`)) ?? [];
  return {
    view: name === "transform" ? "nests" : "changes",
    pass: name.split("/")[0],
    options: compilingOptions(line),
  };
}

async function analyses() {
  const listed = [
    ...(await loupec("analyze", "--help")).split("Options:")[0].matchAll(/^ *- (\w+): +(.*)$/gm),
  ];
  const describe = async (/** @type {string[]} */ [, name, summary]) => {
    const hasSteps = !(await loupec("analyze", name, "--steps", "empty.c")).includes("no steps");
    return { name, summary, hasSteps };
  };
  return Promise.all(listed.map(describe));
}

/**
 * Our licence, and those of the packages in the script.
 * @param {string[]} inputs
 */
function licenses(inputs) {
  const packages = new Set(
    inputs.flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const texts = [...packages].flatMap((folder) => {
    const names = readdirSync(join(root, "page", folder)).filter((name) =>
      /^licen[cs]e/i.test(name),
    );
    return names.map(
      (name) => `${folder.replace("node_modules/", "")}\n\n${read(`page/${folder}/${name}`)}`,
    );
  });
  return [`loupec\n\n${read("LICENSE-MIT")}`, ...texts].join("\n\n");
}

// The old site stays until the new one is whole.
const draft = `${site}.new`;
rmSync(draft, { recursive: true, force: true });
const { metafile } = buildSync({
  absWorkingDir: join(root, "page"),
  entryPoints: [
    { in: "src/playground/main.js", out: "playground" },
    { in: "src/style/playground.css", out: "playground" },
    { in: "src/playground/worker.js", out: "worker" },
    { in: "src/reading.js", out: "reading" },
    { in: "src/style/reading.css", out: "reading" },
  ],
  outdir: resolve(draft),
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
});
copyFileSync(compilerPath, join(draft, "loupec.wasm"));
const files = {
  "index.html": read("page/src/playground/index.html"),
  "catalog.json": JSON.stringify({ examples: await examples(), analyses: await analyses() }),
  "licenses.txt": licenses(Object.keys(metafile.inputs)),
  ...manualPages(readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" }), read),
};
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(join(draft, path)), { recursive: true });
  writeFileSync(join(draft, path), text);
}
rmSync(site, { recursive: true, force: true });
renameSync(draft, site);
