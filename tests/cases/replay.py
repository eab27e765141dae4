"""Replays wire-level cases. README.md describes their format."""

import json
import re
from pathlib import Path
from typing import Any

from support import Tables, Wire

SET_TYPES = {"SS", "NS", "BS"}
ITEM_MEMBERS = {"Item", "Items", "Attributes"}


class Mismatch(AssertionError):
    """A response that differs from what the case expects."""


def load_cases() -> list[dict[str, Any]]:
    files = sorted(Path(__file__).parent.glob("*.json"))
    return [case for file in files for case in json.loads(file.read_bytes())]


def expand(node: Any, prefix: str, index: int, saved: dict[str, Any]) -> Any:
    """Fill in $T, $i, $repeat and $saved."""
    if isinstance(node, str):
        text = node.replace("$T", prefix)
        return re.sub(r"\$(0\d+)?i", lambda m: str(index).zfill(int(m[1] or 0)), text)
    if isinstance(node, list):
        return [expand(child, prefix, index, saved) for child in node]
    if not isinstance(node, dict):
        return node
    if "$repeat" in node:
        text, count = node["$repeat"]
        return expand(text, prefix, index, saved) * count
    if "$saved" in node:
        return saved[node["$saved"]]
    return {
        expand(key, prefix, index, saved): expand(value, prefix, index, saved)
        for key, value in node.items()
    }


def brief(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:200]


def match_unordered(wanted: list[Any], got: Any, path: str, exact: bool) -> None:
    if not isinstance(got, list) or len(got) != len(wanted):
        raise Mismatch(f"{path}: wanted {brief(wanted)}, got {brief(got)}")
    left = list(got)
    for element in wanted:
        for position, candidate in enumerate(left):
            try:
                match(element, candidate, path, exact)
            except Mismatch:
                continue
            del left[position]
            break
        else:
            raise Mismatch(f"{path}: {brief(element)} is not in {brief(got)}")


def match_object(wanted: dict[str, Any], got: Any, path: str, exact: bool) -> None:
    if not isinstance(got, dict):
        raise Mismatch(f"{path}: wanted {brief(wanted)}, got {brief(got)}")
    if exact and (extra := got.keys() - wanted.keys()):
        raise Mismatch(f"{path}: unexpected {sorted(extra)}")
    for key, value in wanted.items():
        if key in SET_TYPES and isinstance(value, list):
            match_unordered(value, got.get(key), f"{path}.{key}", exact)
        else:
            match(value, got.get(key), f"{path}.{key}", exact or key in ITEM_MEMBERS)


def match(wanted: Any, got: Any, path: str, exact: bool = False) -> None:
    """Raise Mismatch unless `got` fits the pattern `wanted`."""
    if isinstance(wanted, dict):
        if "$len" in wanted:
            length = len(got) if isinstance(got, list | dict | str) else None
            if length != wanted["$len"]:
                raise Mismatch(f"{path}: wanted length {wanted['$len']}, got {length}")
        elif "$exact" in wanted:
            match(wanted["$exact"], got, path, exact=True)
        elif "$unordered" in wanted:
            match_unordered(wanted["$unordered"], got, path, exact)
        else:
            match_object(wanted, got, path, exact)
    elif isinstance(wanted, list) and isinstance(got, list) and len(wanted) == len(got):
        for position, (element, candidate) in enumerate(zip(wanted, got, strict=True)):
            match(element, candidate, f"{path}[{position}]", exact)
    elif wanted != got or isinstance(wanted, bool) != isinstance(got, bool):
        raise Mismatch(f"{path}: wanted {brief(wanted)}, got {brief(got)}")


def check(step: dict[str, Any], status: int, reply: Any) -> None:
    if "fails" in step:
        kind = reply.get("__type", "").rpartition("#")[2]
        message = reply.get("message", reply.get("Message", ""))
        if status != 400 or kind != step["fails"] or step.get("message", "") not in message:
            raise Mismatch(f"wanted {step['fails']}, got HTTP {status} {brief(reply)}")
    elif status != 200:
        raise Mismatch(f"HTTP {status} {brief(reply)}")
    if "gives" in step:
        match(step["gives"], reply, "response")


def pick(reply: Any, path: str) -> Any:
    try:
        for part in path.split("."):
            reply = reply[int(part)] if isinstance(reply, list) else reply[part]
    except (KeyError, IndexError, TypeError) as error:
        raise Mismatch(f"the response has no {path}") from error
    return reply


def run_case(case: dict[str, Any], wire: Wire, tables: Tables) -> None:
    prefix = tables.name()
    saved: dict[str, Any] = {}
    for number, template in enumerate(case["steps"], 1):
        for index in range(template.get("times", 1)):
            step = expand(template, prefix, index, saved)
            reply = wire.send(step["call"], step.get("with", {}))
            if step["call"].endswith("CreateTable") and reply.status == 200:
                tables.wait_until_active(tables.adopt(step["with"]["TableName"]))
            body = reply.json()
            try:
                check(step, reply.status, body)
                saved |= {name: pick(body, path) for name, path in step.get("save", {}).items()}
            except Mismatch as error:
                raise Mismatch(f"step {number} ({step['call']}): {error}") from None
