// A nest's unknowns, and the forms that questions about it are made of.

import { upTo } from "../dom.js";
import { plus } from "./matrix.js";

/** @import { Nest, System } from "../data.js" */
/** @import { Vector } from "./matrix.js" */

export class NestModel {
  /** @param {Nest} nest */
  constructor(nest) {
    this.nest = nest;
    /** The number of loops around every statement, on which a matrix acts. */
    this.depth = nest.window.length;
    const given = nest.statements.flatMap(({ domain }) => domain)[0].length - 1;
    /** After the compiler's unknowns come spare ones: the tile of each end in each loop. */
    this.firstSpare = given;
    this.zero = upTo(given + 2 * this.depth + 1).fill(0);
  }

  /**
   * A system of the compiler's, with room for the spare unknowns. It never has no rows.
   * @param {System} system
   */
  widened(system) {
    const spare = this.zero.slice(this.firstSpare + 1);
    return [...system.map((row) => row.toSpliced(-1, 0, ...spare)), this.zero];
  }

  /**
   * The unknown that is the iteration of a loop.
   * @param {number} loop
   * @param {number} end 0 for the earlier instance of a pair, and 1 for the later.
   */
  column(loop, end) {
    return this.nest.parameters.length + end * this.nest.loops.length + loop;
  }

  /** @param {number} column */
  unknown(column) {
    return this.zero.with(column, 1);
  }

  /**
   * The iteration of one instance in the loop that a row of T makes.
   * @param {Vector} row
   * @param {number} end
   */
  iteration(row, end) {
    return this.zero.toSpliced(this.column(0, end), row.length, ...row);
  }

  /** @param {Vector} row */
  distance(row) {
    return plus(this.iteration(row, 1), this.iteration(row, 0), -1);
  }
}

/**
 * A system with values in place of some unknowns.
 * @param {System} system
 * @param {number[]} columns
 * @param {Vector} values
 */
export function fixed(system, columns, values) {
  return system.map((row) => {
    const result = [...row];
    for (const [index, column] of columns.entries()) {
      result[row.length - 1] += row[column] * values[index];
      result[column] = 0;
    }
    return result;
  });
}
