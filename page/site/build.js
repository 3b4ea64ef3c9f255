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
import { split } from "shlex";
import { dataIn, passOptions, runCommand } from "../src/playground/command.js";
import { compilingChoices } from "./commands.js";
import { manualPages } from "./manual.js";

/** @type {Record<string, string>} For the examples that are not about a pass. */
const FIRST_VIEWS = { transform: "nests", registers: "registers", selection: "registers" };

const [compilerPath, site] = process.argv.slice(2);
const root = fileURLToPath(new URL("../..", import.meta.url));
const compiler = await WebAssembly.compile(readFileSync(compilerPath));

/** @param {string} path From the repository's root. */
function read(path) {
  return readFileSync(join(root, path), "utf8");
}

/**
 * @param {string[]} words
 * @param {Record<string, string>} files
 */
async function loupec(words, files = {}) {
  const streams = ["", "", ""];
  await runCommand(compiler, { words, files }, (stream, text) => {
    streams[stream] += text;
  });
  return { output: streams[1], errors: streams[2] };
}

/**
 * An example opens with the options that its comment gives, at the busiest run of the pass that it
 * is named after.
 * @param {string[]} listed A line of `loupec examples`, the name and the summary.
 */
async function example([, name, summary]) {
  const file = `examples/${name}.c`;
  const code = read(file);
  const choices = compilingChoices(/^\/\/ +loupec (.*)/m.exec(code)?.[1] ?? "");
  const { output, errors } = await loupec(
    ["report", file, ...passOptions(choices), ...split(choices.options)],
    { [file]: code },
  );
  const stages = dataIn(output)?.stages;
  if (!stages) throw new Error(errors);
  const pass = name.split("/")[0];
  const work = stages
    .filter((stage) => stage.pass === pass)
    .map(({ step }) =>
      step
        .flatMap(({ edits }) => edits)
        .reduce((sum, [, removed, added]) => sum + removed + added, 0),
    );
  const run = work.indexOf(Math.max(...work)) + 1;
  const view = FIRST_VIEWS[name] ?? "changes";
  return {
    title: `${name}: ${summary.replace(/\.$/, "")}`,
    place: { file, code, ...choices, view, pass: run > 1 ? `${pass}.${run}` : run ? pass : "last" },
  };
}

async function examples() {
  const code = read("page/src/playground/welcome.c");
  const welcome = {
    title: "A wavefront",
    place: { file: "program.c", code, view: "nests", matrix: "1,1;1,0" },
  };
  const listed = (await loupec(["examples"])).output.matchAll(/^(\S+)\.c +(.*)$/gm);
  return [welcome, ...(await Promise.all([...listed].map(example)))];
}

async function analyses() {
  const listed = [
    ...(await loupec(["analyze", "--help"])).output
      .split("Options:")[0]
      .matchAll(/^ *- (\w+): +(.*)$/gm),
  ];
  const describe = async (/** @type {string[]} */ [, name, summary]) => {
    const hasSteps = !(await loupec(["analyze", name, "--steps", "-"])).errors.includes("no steps");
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
