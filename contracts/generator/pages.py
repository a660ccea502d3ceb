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
    yield (
        "Every error and warning has a stable rule id. A `Finding` reports a rule that one of mtp's JSON documents"
        " breaks; those rules are listed by contract, and `--strict` makes their warnings errors."
        " A `Notice` reports on any other input, or on a run; see [Notices](#notices)."
    )
    for name in sources.names():
        if rules := sources.load(name).get("x-rules"):
            yield f"## [{name}]({name}.md)"
            rows = [[f"`{id_}`", rule.get("severity", "error"), rule["description"]] for id_, rule in rules.items()]
            yield _table(["Rule", "Severity", "Holds when"], rows)
    yield from _notice_blocks()


def _notice_blocks() -> Iterator[str]:
    rows_by_topic: dict[str, list[list[str]]] = {}
    for rule, notice in sources.notices().items():
        row = [f"`{rule}`", notice.get("severity", "error or warning"), notice["description"]]
        rows_by_topic.setdefault(notice["topic"], []).append(row)
    yield "## Notices"
    for topic, rows in rows_by_topic.items():
        yield f"### {topic}"
        yield _table(["Rule", "Severity", "Reported when"], rows)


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
    if "x-unit" in node:
        return f"{node['x-unit']}; {node['x-better']} is better"
    if values := node.get("enum") or node.get("x-enum"):
        return ", ".join(f"`{value}`" for value in vocabulary([*filter(None, values)]))
    if "$ref" in node:
        contract, definition = sources.split(node["$ref"])
        return f"[{definition}]({contract}.md#{definition.lower()})"
    if "const" in node:
        return f"`{node['const']}`".replace("`True`", "`true`").replace("`False`", "`false`")
    if "items" in node:
        if node.get("minItems"):
            return f"non-empty list of {_type(node['items'])}"
        return f"list of {_type(node['items'])}"
    if isinstance(node.get("additionalProperties"), dict):
        return f"map to {_type(node['additionalProperties'])}"
    kind = node.get("type", "any")
    if not isinstance(kind, str):
        kind = " or ".join(kind)
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}
    bounds = [f"{sign} {node[keyword]}" for keyword, sign in signs.items() if keyword in node]
    return " ".join([kind, *bounds])
