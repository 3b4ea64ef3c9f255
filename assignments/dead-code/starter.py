# Dead code elimination: your pass. So far it changes nothing.
#
# It reads the IR as JSON on its standard input, and writes the new IR to its standard output.
# Standard error is free for your own messages. README.md has the task.

from __future__ import annotations

import json
import sys
from typing import Any

Function = dict[str, Any]
Block = dict[str, Any]
Instruction = dict[str, Any]
Edge = dict[str, Any]


def edges_into(function: Function) -> dict[str, list[Edge]]:
    """For each block's label, the edges that lead to it, with an argument for each parameter."""
    result: dict[str, list[Edge]] = {block["label"]: [] for block in function["blocks"]}
    for block in function["blocks"]:
        for edge in block["terminator"]["edges"]:
            result[edge["label"]].append(edge)
    return result


def remove_parameter(block: Block, position: int, edges: list[Edge]) -> None:
    """Takes a parameter from a block, and its argument from each of the edges into that block."""
    del block["parameters"][position]
    for edge in edges:
        del edge["arguments"][position]


def eliminate_dead_code(function: Function) -> None:
    for block in function["blocks"]:
        # TODO: find the values that the program needs, and keep only those.
        block["instructions"] = [instruction for instruction in block["instructions"]]


def main() -> None:
    module = json.load(sys.stdin)
    for function in module["functions"]:
        eliminate_dead_code(function)
    json.dump(module, sys.stdout)


if __name__ == "__main__":
    main()
