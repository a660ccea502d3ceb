"""Reference pages: the members of each contract, and every rule id."""

from collections.abc import Iterator

from contracts.generator import sources
from contracts.generator.expand import vocabulary
from contracts.generator.sources import Schema

_HEADER = "<!-- Written by `make generate` from contracts/. Do not edit. -->"


def page_files() -> Iterator[tuple[str, str]]:
    for name in sources.names():
        yield f"{name}.md", _page(_contract_blocks(name))
    yield "rules.md", _page(_rule_blocks())


def _page(blocks: Iterator[str]) -> str:
    return "\n\n".join([_HEADER, *blocks]) + "\n"


def _table(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])


def _rule_blocks() -> Iterator[str]:
    yield "# Rules"
    yield "Each finding carries one of these ids. With `--strict`, a warning is an error."
    for name in sources.names():
        if rules := sources.load(name).get("x-rules"):
            yield f"## [{name}]({name}.md)"
            rows = [[f"`{id_}`", rule.get("severity", "error"), rule["description"]] for id_, rule in rules.items()]
            yield _table(["Rule", "Severity", "Holds when"], rows)


def _contract_blocks(name: str) -> Iterator[str]:
    schema = sources.load(name)
    yield f"# `{name}`"
    yield schema["description"]
    yield from _members(schema)
    for title, definition in schema.get("$defs", {}).items():
        yield f"## {title}"
        yield definition["description"]
        if "enum" in definition or "x-enum" in definition:
            yield _type(definition)
        elif "items" in definition:
            yield f"Type: {_type(definition)}."
        yield from _members(definition)


def _members(node: Schema) -> Iterator[str]:
    if parts := [_type(part) for part in node.get("allOf", ()) if "$ref" in part]:
        yield f"Has all of: {', '.join(parts)}."
    if parts := [_type(part["then"]) for part in node.get("allOf", ()) if "$ref" in part.get("then", ())]:
        yield f"Is one of: {', '.join(parts)}."
    rows = [
        [f"`{name}`", _type(member), "yes" if name in node.get("required", ()) else "", member["description"]]
        for name, member in node.get("properties", {}).items()
        if "description" in member
    ]
    if rows:
        yield _table(["Member", "Type", "Required", "Meaning"], rows)


def _type(node: Schema) -> str:
    if values := node.get("enum") or node.get("x-enum"):
        return ", ".join(f"`{value}`" for value in vocabulary(values) if value)
    if "$ref" in node:
        contract, definition = sources.split(node["$ref"])
        return f"[{definition}]({contract}.md#{definition.lower()})"
    if "const" in node:
        return f"`{node['const']}`".replace("`True`", "`true`").replace("`False`", "`false`")
    if "items" in node:
        return f"{'non-empty ' if node.get('minItems') else ''}list of {_type(node['items'])}"
    if isinstance(node.get("additionalProperties"), dict):
        return f"map to {_type(node['additionalProperties'])}"
    kind = node.get("type", "any")
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}
    bounds = [f"{sign} {node[keyword]}" for keyword, sign in signs.items() if keyword in node]
    return " ".join([kind if isinstance(kind, str) else " or ".join(kind), *bounds])
