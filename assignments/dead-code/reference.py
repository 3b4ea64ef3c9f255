# Dead code elimination by mark and sweep: the reference.
#
# A value is dead unless it is shown to be live. So values that only feed each other round a loop
# go too, though each of them has a use.

from __future__ import annotations

import json
import sys
from typing import Any

Function = dict[str, Any]
Block = dict[str, Any]
Instruction = dict[str, Any]
Edge = dict[str, Any]

# These may change memory.
WRITES = {"store", "zero", "allocate", "release", "scanf", "call", "parallel"}
# These deal with the world outside the program.
TALKS = {"printf", "putchar", "getchar", "exit", "timer.start", "timer.stop"}


def has_effect(instruction: Instruction) -> bool:
    """Whether it does more than to yield a value. A check may stop the program, so it does."""
    op: str = instruction["op"]
    return op in WRITES or op in TALKS or op.startswith("check.")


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


def live_values(function: Function) -> set[str]:
    """The values that an effect, a branch or a `return` depends on."""
    incoming = edges_into(function)
    made_from: dict[str, list[str]] = {}
    worklist: list[str] = []
    for block in function["blocks"]:
        edges = incoming[block["label"]]
        for position, parameter in enumerate(block["parameters"]):
            made_from[parameter["name"]] = [edge["arguments"][position] for edge in edges]
        for instruction in block["instructions"]:
            if has_effect(instruction):
                worklist += instruction["operands"]
            elif "result" in instruction:
                made_from[instruction["result"]] = instruction["operands"]
        worklist += block["terminator"]["operands"]

    live: set[str] = set()
    while worklist:
        value = worklist.pop()
        if value not in live:
            live.add(value)
            worklist += made_from.get(value, [])
    return live


def eliminate_dead_code(function: Function) -> None:
    live, incoming = live_values(function), edges_into(function)
    for block in function["blocks"]:
        block["instructions"] = [
            instruction
            for instruction in block["instructions"]
            if has_effect(instruction) or instruction.get("result") in live
        ]
    # The first block's parameters are the function's, which its callers supply.
    for block in function["blocks"][1:]:
        for position in reversed(range(len(block["parameters"]))):
            if block["parameters"][position]["name"] not in live:
                remove_parameter(block, position, incoming[block["label"]])


def main() -> None:
    module = json.load(sys.stdin)
    for function in module["functions"]:
        eliminate_dead_code(function)
    json.dump(module, sys.stdout)


if __name__ == "__main__":
    main()
