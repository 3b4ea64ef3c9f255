# A pass in Python, which turns arithmetic with a power of two into shifts and masks.
#
# It reads the IR as JSON on its standard input, and writes the new IR to its standard output:
#
#     loupec examples shifts > shifts.py
#     loupec examples scale > scale.c
#     loupec check --external-pass 'shifts=json:python3 shifts.py' --passes ssa,shifts scale.c
#
# To see `check` catch a bug, let the rule for "udiv" take "sdiv" too: a shift does not divide -7 by 4.

from __future__ import annotations

import json
import sys
from typing import Any


def exponent(operand: str) -> int | None:
    """n, if the operand is the constant two to the n; otherwise None."""
    if not operand.isdigit():
        return None
    value = int(operand)
    return value.bit_length() - 1 if value > 0 and value & (value - 1) == 0 else None


def rewrite(instruction: dict[str, Any]) -> None:
    op = instruction["op"]
    if op not in ("mul", "udiv", "sdiv", "urem"):
        return
    left, right = instruction["operands"]
    if op == "mul" and exponent(right) is None:
        left, right = right, left
    count = exponent(right)
    if count is None:
        return
    if op == "mul":
        instruction.update(op="shl", operands=[left, str(count)])
    elif op in ("udiv",):
        instruction.update(op="ushr", operands=[left, str(count)])
    elif op == "urem":
        instruction.update(op="and", operands=[left, str(2**count - 1)])


module = json.load(sys.stdin)
for function in module["functions"]:
    for block in function["blocks"]:
        for instruction in block["instructions"]:
            rewrite(instruction)
json.dump(module, sys.stdout)
