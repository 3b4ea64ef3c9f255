# Value numbering: your pass. So far it changes nothing.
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


def number_values(function: Function) -> None:
    # For each result whose instruction has gone, the earlier value that stands in for it.
    replacements: dict[str, str] = {}
    for block in function["blocks"]:
        kept: list[Instruction] = []
        for instruction in block["instructions"]:
            replace_uses(instruction, replacements)
            # TODO: if an earlier instruction has this value, note the replacement and drop this one.
            kept.append(instruction)
        block["instructions"] = kept
        replace_uses(block["terminator"], replacements)


def main() -> None:
    module = json.load(sys.stdin)
    for function in module["functions"]:
        number_values(function)
    json.dump(module, sys.stdout)


if __name__ == "__main__":
    main()
