// Random loop nests, and their dependences by running them.

const COUNTERS = ["i", "j", "k"];

/** Keeps every subscript within its array. */
const MIDDLE = 300;

function randomLoop(below, depth) {
  const [name, outer] = [COUNTERS[depth], COUNTERS[below(depth + 1) - 1]];
  const [low, high] = [String(below(3)), below(3) ? String(5 + below(depth > 1 ? 3 : 12)) : "n"];
  const kinds = [
    { first: low, last: high, step: 1 },
    { first: high, last: low, step: -1 },
    { first: low, last: high, step: 2 },
    { first: outer ? `${outer} + 1` : low, last: high, step: 1 },
    { first: outer ?? high, last: low, step: -1 },
  ];
  return { name, ...(kinds[below(8)] ?? kinds[0]) };
}

function randomAccess(below, depth) {
  const subscript = (own) => {
    const terms = COUNTERS.slice(0, depth).map(
      (name, at) =>
        `${below(4) ? Number(at === own % depth) : [0, 0, 1, -1, 2][below(5)]} * ${name}`,
    );
    return `${terms.join(" + ")} + ${MIDDLE + [0, 0, 1, -1, 2, -2, 7][below(7)]}`;
  };
  return { array: below(4) ? "a" : "b", subscripts: [subscript(0), subscript(1)] };
}

/** One to three loops. A second statement may stand outside the innermost. */
export function randomNest(below) {
  const depth = [1, 2, 2, 2, 3][below(5)];
  const statement = (depth) => ({
    depth,
    write: randomAccess(below, depth),
    read: randomAccess(below, depth),
  });
  const statements = [
    statement(depth),
    ...(below(2) ? [statement(Math.max(depth - below(2), 1))] : []),
  ];
  return {
    depth,
    loops: COUNTERS.slice(0, depth).map((_, at) => randomLoop(below, at)),
    statements,
  };
}

export function randomMatrix(below, size) {
  const rows = Array.from({ length: size }, (_, row) =>
    Array.from({ length: size }, (_, column) => Number(row === column)),
  );
  for (let step = below(4); step > 0; step--) {
    const [row, other, factor] = [below(size), below(size), below(5) - 1];
    if (row === other) rows[row] = rows[row].map((entry) => 0 - entry);
    else if (factor === 0) [rows[row], rows[other]] = [rows[other], rows[row]];
    else rows[row] = rows[row].map((entry, column) => entry + factor * rows[other][column]);
  }
  return rows;
}

export function sourceOf(nests) {
  const cell = ({ array, subscripts }) => `${array}[${subscripts.join("][")}]`;
  const from = (nest, depth) => {
    if (depth === nest.depth) return "";
    const { name, first, last, step } = nest.loops[depth];
    const own = nest.statements
      .filter((it) => it.depth === depth + 1)
      .map(({ write, read }) => `${cell(write)} = ${cell(read)} / 3 + ${name};\n`);
    return `for (int ${name} = ${first}; ${name} ${step > 0 ? "<=" : ">="} ${last}; ${name} += ${step}) {\n${from(nest, depth + 1)}${own.join("")}}\n`;
  };
  const functions = nests.map((nest, number) => `void f${number}(int n) {\n${from(nest, 0)}}\n`);
  return `double a[${2 * MIDDLE}][${2 * MIDDLE}], b[${2 * MIDDLE}][${2 * MIDDLE}];\n${functions.join("")}`;
}

/** The value of a sum of products. */
function evaluate(text, values) {
  const product = (term) =>
    term.split(" * ").reduce((all, factor) => all * (values[factor] ?? Number(factor)), 1);
  return text.split(" + ").reduce((sum, term) => sum + product(term), 0);
}

/** Each instance in the order of execution, with its names on the page and the cells that it touches. */
export function instancesOf(nest, n) {
  const shared = Math.min(...nest.statements.map(({ depth }) => depth));
  const instances = [];
  const run = (depth, values) => {
    const { name, first, last, step } = nest.loops[depth];
    for (
      let counter = evaluate(first, values);
      step * counter <= step * evaluate(last, values);
      counter += step
    ) {
      const inner = { ...values, [name]: counter };
      if (depth + 1 < nest.depth) run(depth + 1, inner);
      const counters = COUNTERS.slice(0, depth + 1).map((it) =>
        `${it} = ${inner[it]}`.replace("-", "−"),
      );
      const cell = ({ array, subscripts }) =>
        `${array} ${subscripts.map((it) => evaluate(it, inner))}`;
      for (const [number, statement] of nest.statements.entries()) {
        if (statement.depth !== depth + 1) continue;
        instances.push({
          name: `S${number + 1}: ${counters.join(", ")}`,
          iterationName: counters.slice(0, shared).join(", "),
          iteration: nest.loops.slice(0, shared).map((loop) => inner[loop.name] / loop.step),
          write: cell(statement.write),
          read: cell(statement.read),
        });
      }
    }
  };
  run(0, { n });
  return instances;
}

/** The pairs of instances that touch one cell, one of them writing, by the names that `key` gives. */
export function dependentPairs(instances, key) {
  const [pairs, readers, writers] = [new Map(), new Map(), new Map()];
  const of = (table, cell) => table.get(cell) ?? table.set(cell, new Map()).get(cell);
  for (const later of instances) {
    for (const earlier of [
      of(writers, later.read),
      of(writers, later.write),
      of(readers, later.write),
    ].flatMap((all) => [...all.values()])) {
      if (earlier[key] !== later[key])
        pairs.set(`${earlier[key]} → ${later[key]}`, [earlier, later]);
    }
    of(readers, later.read).set(later[key], later);
    of(writers, later.write).set(later[key], later);
  }
  return pairs;
}

/** A function from a name to the representative of its connected component. */
export function components(pairs) {
  const parents = new Map();
  const root = (name) => {
    while (parents.has(name)) name = parents.get(name);
    return name;
  };
  for (const pair of pairs.keys()) {
    const [from, to] = pair.split(" → ").map(root);
    if (from !== to) parents.set(to, from);
  }
  return root;
}
