# Loop-invariant code motion: the reference.
#
# An instruction is invariant if none of its operands is defined in the loop. The preheader runs
# even when the instruction would not have, so only what can do no harm moves there.

from __future__ import annotations

import json
import sys
from dataclasses import dataclass
from typing import Any

Function = dict[str, Any]
Block = dict[str, Any]
Instruction = dict[str, Any]

# These may change memory.
WRITES = {"store", "zero", "allocate", "release", "scanf", "call", "parallel"}
# These deal with the world outside the program.
TALKS = {"printf", "putchar", "getchar", "exit", "timer.start", "timer.stop"}
DIVISIONS = {"sdiv", "udiv", "srem", "urem"}


@dataclass
class Loop:
    # The one block outside that leads into the loop. It runs even if the body never does.
    preheader: Block
    # The header and the rest, with those of inner loops. Definitions come before their uses.
    blocks: list[Block]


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


def natural_loops(function: Function) -> list[Loop]:
    """The loops that have a preheader, each before those around it."""
    blocks = {block["label"]: block for block in function["blocks"]}
    sources, dominating = predecessors(function), dominators(function)
    loops: list[Loop] = []
    for header in blocks:
        # The loop is whatever reaches a back edge without going through the header.
        worklist = [source for source in sources[header] if header in dominating[source]]
        outside = [source for source in sources[header] if source not in worklist]
        if not worklist or len(outside) != 1:
            continue
        inside = {header}
        while worklist:
            label = worklist.pop()
            if label not in inside:
                inside.add(label)
                worklist += sources[label]
        members = [block for label, block in blocks.items() if label in inside]
        loops.append(Loop(blocks[outside[0]], members))
    return sorted(loops, key=lambda loop: len(loop.blocks))


def has_effect(instruction: Instruction) -> bool:
    """Whether it does more than to yield a value. A check may stop the program, so it does."""
    op: str = instruction["op"]
    return op in WRITES or op in TALKS or op.startswith("check.")


def is_movable(instruction: Instruction, loop_writes: bool) -> bool:
    """Whether it cannot fail, and its result depends on nothing in the loop but its operands."""
    op, operands = instruction["op"], instruction["operands"]
    if op in DIVISIONS:
        # Any divisor but a constant relies on its check, which stays behind.
        return operands[1].isdigit() and int(operands[1]) != 0
    if op == "load":
        # So does a subscript. A global scalar has none.
        return not loop_writes and len(operands) == 1 and operands[0].startswith("@")
    return not has_effect(instruction)


def hoist_from(loop: Loop) -> None:
    code = [instruction for block in loop.blocks for instruction in block["instructions"]]
    loop_writes = any(instruction["op"] in WRITES for instruction in code)
    varying = {parameter["name"] for block in loop.blocks for parameter in block["parameters"]}
    for block in loop.blocks:
        kept: list[Instruction] = []
        for instruction in block["instructions"]:
            if varying.isdisjoint(instruction["operands"]) and is_movable(instruction, loop_writes):
                loop.preheader["instructions"].append(instruction)
            else:
                varying.add(instruction.get("result"))
                kept.append(instruction)
        block["instructions"] = kept


def hoist_invariants(function: Function) -> None:
    for loop in natural_loops(function):
        hoist_from(loop)


def main() -> None:
    module = json.load(sys.stdin)
    for function in module["functions"]:
        hoist_invariants(function)
    json.dump(module, sys.stdout)


if __name__ == "__main__":
    main()
