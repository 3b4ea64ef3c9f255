# Value numbering over the dominator tree: the reference.
#
# In SSA form a name is its own value number. A computation may be reused wherever it dominates. A
# load may be reused only while memory stays the same, which this pass follows within a block.

from __future__ import annotations

import json
import sys
from typing import Any

Function = dict[str, Any]
Block = dict[str, Any]
Instruction = dict[str, Any]
Key = tuple[str, ...]

# These may change memory.
WRITES = {"store", "zero", "allocate", "release", "scanf", "call", "parallel"}
# These deal with the world outside the program.
TALKS = {"printf", "putchar", "getchar", "exit", "timer.start", "timer.stop"}
COMMUTATIVE = {"add", "mul", "and", "or", "xor", "eq", "ne", "fadd", "fmul", "feq", "fne"}


def predecessors(function: Function) -> dict[str, list[str]]:
    """For each block's label, the labels of the blocks that have an edge to it."""
    result: dict[str, list[str]] = {block["label"]: [] for block in function["blocks"]}
    for block in function["blocks"]:
        for edge in block["terminator"]["edges"]:
            result[edge["label"]].append(block["label"])
    return result


def dominators(function: Function) -> dict[str, set[str]]:
    """For each block's label, the labels on every path from the entry to it, its own included.

    The blocks come in reverse postorder and every loop has one entry, so one sweep is enough.
    """
    result: dict[str, set[str]] = {}
    for label, sources in predecessors(function).items():
        earlier = [result[source] for source in sources if source in result]
        result[label] = {label} | (set.intersection(*earlier) if earlier else set())
    return result


def replace_uses(user: Instruction, replacements: dict[str, str]) -> None:
    """Renames the values that an instruction or a terminator uses."""
    user["operands"] = [replacements.get(name, name) for name in user["operands"]]
    for edge in user.get("edges", []):
        edge["arguments"] = [replacements.get(name, name) for name in edge["arguments"]]


def key_of(instruction: Instruction) -> Key:
    """All that decides the result. Constants have no type of their own, so the types count too."""
    op, operands = instruction["op"], instruction["operands"]
    if op in COMMUTATIVE:
        operands = sorted(operands)
    types = instruction.get("type", ""), instruction.get("to", "")
    return (op, *types, *instruction.get("flags", []), *operands)


def number_block(block: Block, computed: dict[Key, str], replacements: dict[str, str]) -> None:
    """Drops what repeats an entry of `computed`, and enters the rest."""
    loaded: dict[Key, str] = {}
    kept: list[Instruction] = []
    for instruction in block["instructions"]:
        replace_uses(instruction, replacements)
        op = instruction["op"]
        if op in WRITES:
            # Two names may be one array, so a write to any may change all.
            loaded.clear()
        elif op not in TALKS and "result" in instruction:
            table = loaded if op == "load" else computed
            first = table.setdefault(key_of(instruction), instruction["result"])
            if first != instruction["result"]:
                replacements[instruction["result"]] = first
                continue
        kept.append(instruction)
    block["instructions"] = kept
    replace_uses(block["terminator"], replacements)


def number_values(function: Function) -> None:
    dominating = dominators(function)
    replacements: dict[str, str] = {}
    tables: dict[str, dict[Key, str]] = {}
    for block in function["blocks"]:
        label = block["label"]
        # Of a block's other dominators, the immediate one has the most dominators itself.
        others = dominating[label] - {label}
        parent = max(others, key=lambda other: len(dominating[other]), default=None)
        tables[label] = {} if parent is None else dict(tables[parent])
        number_block(block, tables[label], replacements)


def main() -> None:
    module = json.load(sys.stdin)
    for function in module["functions"]:
        number_values(function)
    json.dump(module, sys.stdout)


if __name__ == "__main__":
    main()
