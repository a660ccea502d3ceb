"""Describes the public surface of the importable mtp as lists of short facts.

Each subject, such as a function, a flag or a JSON object, `offers` some facts and `requires` others.
A later release must offer all that an earlier one did, and may require nothing more.
"""

import argparse
import dataclasses
import enum
import inspect
import pkgutil
import typing
from importlib import import_module
from pathlib import PurePath
from unittest import mock

import pydantic
import typer

import mtp_core as mtp
from contracts.generator import sources
from mtp_cli.app import app

DROP_IN = "elizaos_meeting_transcription_proof"
ANY_TEXT = "any text"
_PACKAGES = ("mtp_core", "mtp_models", DROP_IN)
_PROTOCOL_METHODS = {"__bool__", "__call__", "__contains__", "__getitem__", "__iter__", "__len__"}


def facts(offers=(), requires=()):
    """What is required is offered too, and is listed once."""
    return {"offers": sorted(set(offers) - set(requires)), "requires": sorted(set(requires))}


def broken_promises(released, current):
    """A line for each fact that a subject has lost, or newly requires."""
    broken = []
    for subject, then in released.items():
        if subject not in current:
            broken.append(f"{subject} is gone")
            continue
        now, required = current[subject], then.get("requires", [])
        offered = now["offers"] + now["requires"]
        for fact in then.get("offers", []) + required:
            is_widened = fact.startswith("choice ") and ANY_TEXT in offered
            if fact not in offered and not is_widened:
                broken.append(f"{subject} no longer offers: {fact}")
        for fact in now["requires"]:
            if fact not in required:
                broken.append(f"{subject} now requires: {fact}")
    return broken


def library():
    surface = {}
    for module in map(import_module, ["mtp_core", "mtp_core.strategies", DROP_IN, *_submodules(DROP_IN)]):
        names = _exported_names(module)
        surface[module.__name__] = facts(names)
        for name in names:
            surface |= _describe(f"{module.__name__}.{name}", getattr(module, name))
    return surface


def _submodules(package):
    found = pkgutil.iter_modules(import_module(package).__path__)
    return [f"{package}.{module.name}" for module in found if not module.name.startswith("_")]


def _exported_names(module):
    if hasattr(module, "__all__"):
        return module.__all__
    source = inspect.getsource(module)
    starts = ("\ndef {}(", "\nclass {}", "\n{} =", "\n{}:")
    public = [name for name in vars(module) if not name.startswith("_")]
    return [name for name in public if any(start.format(name) in source for start in starts)]


def _describe(name, value):
    if inspect.isclass(value):
        return _describe_class(name, value)
    if inspect.isroutine(value):
        return {name: _signature(value)}
    if isinstance(value, str):
        return {name: facts([repr(value)])}
    if isinstance(value, set | frozenset | tuple | list):
        return {name: facts(item for item in value if isinstance(item, str))}
    return {name: facts()}


def _describe_class(name, cls):
    members = set()
    for base in cls.__mro__:
        if base.__module__.startswith(_PACKAGES):
            members |= {*vars(base), *inspect.get_annotations(base)}
    members = {member for member in members if not member.startswith(("_", "model_")) or member in _PROTOCOL_METHODS}
    offers, requires = members | {f"is a {base}" for base in _public_bases(cls)}, ()
    surface = {}
    if typing.Protocol in cls.__bases__:
        # Users implement a protocol, so a new member breaks their class.
        requires = members
    elif inspect.isfunction(cls.__init__):
        surface[f"{name}()"] = _signature(cls)
    for member in sorted(members):
        if inspect.isroutine(method := getattr(cls, member, None)):
            surface[f"{name}.{member}()"] = _signature(method)
    return {name: facts(offers, requires)} | surface


def _public_bases(cls):
    bases = [base.__name__ for base in cls.__mro__[:-1] if base.__module__ == "builtins"]
    return bases + [name for name in mtp.__all__ if getattr(mtp, name) in cls.__mro__[1:]]


def _signature(function):
    """`0: a` may be given first, `a` may be given by name, and `a=1` has that default."""
    offers, requires = [], []
    if inspect.iscoroutinefunction(function):
        offers.append("async")
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, parameter in enumerate(parameters):
        name = parameter.name
        if name.startswith("_"):
            continue
        if parameter.kind is parameter.VAR_POSITIONAL:
            offers.append(f"{position}: *")
        elif typing.get_origin(parameter.annotation) is typing.Unpack:
            (options,) = typing.get_args(parameter.annotation)
            offers += options.__annotations__
            requires += options.__required_keys__
        elif parameter.kind is parameter.VAR_KEYWORD:
            # A pydantic model's fields are in its signature, and it takes nothing else.
            if not inspect.isclass(function):
                offers.append("**")
        else:
            if parameter.kind is not parameter.KEYWORD_ONLY:
                offers.append(f"{position}: {name}")
            if parameter.kind is not parameter.POSITIONAL_ONLY:
                offers.append(name)
            if parameter.default is parameter.empty:
                requires.append(name)
            else:
                offers.append(f"{name}={_shown(_default_of(function, parameter))}")
    return facts(offers, requires)


def _default_of(function, parameter):
    if dataclasses.is_dataclass(function):
        field = function.__dataclass_fields__[parameter.name]
        if field.default_factory is not dataclasses.MISSING:
            return field.default_factory()
    return parameter.default


def _shown(default):
    if isinstance(default, enum.Enum):
        return repr(default.value)
    if isinstance(default, PurePath):
        return default.name
    if isinstance(default, float) and default.is_integer():
        return repr(int(default))
    return repr(default)


def models(*, with_imported=False):
    """A model may move to another module, as long as its first module still imports it."""
    surface = {}
    for module in map(import_module, _submodules("mtp_models")):
        for name, model in vars(module).items():
            is_model = inspect.isclass(model) and issubclass(model, pydantic.BaseModel)
            if is_model and (with_imported or model.__module__ == module.__name__):
                fields = model.model_fields
                required = [field for field in fields if fields[field].is_required()]
                surface[f"{module.__name__}.{name}"] = facts(fields, required)
    return surface


def commands():
    return _describe_command("mtp", typer.main.get_command(app)) | _drop_in_command()


def _describe_command(name, command):
    surface, offers, requires, position = {}, [], [], 0
    for parameter in command.params:
        labels = [*parameter.opts, *parameter.secondary_opts]
        if parameter.param_type_name == "argument":
            position += 1
            labels = [f"<argument {position}>"]
        if parameter.required:
            requires.append(labels[0])
        offers += labels
        surface |= {f"{name} {label}": _describe_parameter(parameter) for label in labels}
    for word, subcommand in getattr(command, "commands", {}).items():
        surface |= _describe_command(f"{name} {word}", subcommand)
    return {name: facts(offers, requires)} | surface


def _describe_parameter(parameter):
    offers = []
    if getattr(parameter, "is_flag", False):
        offers.append("no value")
    elif parameter.nargs == -1 or parameter.multiple:
        offers += ["1 value", "repeats"]
    else:
        offers.append(f"{parameter.nargs} value")
    if not parameter.required:
        offers.append(f"default {_shown(parameter.default)}")
    return facts([*offers, *_choices(parameter.type_descriptor.annotation)])


def _choices(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return [f"choice {choice}" for choice in typing.get_args(annotation)]
    if inspect.isclass(annotation) and issubclass(annotation, enum.Enum):
        return [f"choice {choice.value}" for choice in annotation]
    if annotation is str:
        return [ANY_TEXT]
    return [choice for inner in typing.get_args(annotation) for choice in _choices(inner)]


def _drop_in_command():
    """The parser is built inside `main`, so it is caught there, before it parses."""
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse:
        try:
            import_module(DROP_IN).main([])
        except SystemExit:
            parser = parse.call_args.args[0]
    flags = [flag for action in parser._actions for flag in action.option_strings]
    required = [action.option_strings[0] for action in parser._actions if action.required]
    surface = {parser.prog: facts(flags, required)}
    for action in parser._actions:
        offers = [f"choice {choice}" for choice in action.choices or ()]
        for flag in action.option_strings:
            surface[f"{parser.prog} {flag}"] = facts([*offers, f"default {_shown(action.default)}"])
    return surface


def rules():
    severities = {}
    for name in mtp.list_contracts():
        for rule, about in mtp.load_schema(name).get("x-rules", {}).items():
            severities.setdefault(rule, []).append(about.get("severity", "error"))
    return {rule: facts(severities[rule]) for rule in sorted(severities)}


def notices():
    """The id of each `Notice`, with its severity where the catalogue gives one."""
    catalogue = sources.notices()
    return {rule: facts(filter(None, [about.get("severity")])) for rule, about in sorted(catalogue.items())}


def contracts():
    """The keys and listed values at each place of each contract. `*` stands for any item, or any key of a map."""
    surface = {}
    for name in mtp.list_contracts():
        schema = mtp.load_schema(name)
        surface[name] = facts()
        surface |= {name + place: facts(*found) for place, found in _places(schema, schema, "").items()}
    return surface


def _places(schema, root, place, references=()):
    """Maps each place to the set of what may stand there, and the set of keys that always must."""
    if not isinstance(schema, dict):
        return {}
    places = {}
    values = list(schema.get("enum", ()))
    if "const" in schema:
        values.append(schema["const"])
    offers = {*schema.get("properties", ()), *schema.get("required", ()), *(f"choice {value}" for value in values)}
    if offers:
        places[place] = (offers, set(schema.get("required", ())))
    parts = [(part, place) for part in schema.get("allOf", ())]
    parts += [(part, f"{place}/{key}") for key, part in schema.get("properties", {}).items()]
    parts += [(schema.get(keyword), f"{place}/*") for keyword in ("items", "additionalProperties")]
    parts.append((schema.get("propertyNames"), f"{place}/<key>"))
    for part, at in parts:
        _merge(places, _places(part, root, at, references), set.union)
    if "$ref" in schema and schema["$ref"] not in references:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        _merge(places, _places(target, root, place, (*references, schema["$ref"])), set.union)
    alternatives = {}
    for part in [*schema.get("anyOf", ()), *schema.get("oneOf", ())]:
        _merge(alternatives, _places(part, root, place, references), set.intersection)
    _merge(places, alternatives, set.union)
    for keyword in ("then", "else"):
        conditional = _places(schema.get(keyword), root, place, references)
        _merge(places, {at: (offered, set()) for at, (offered, _) in conditional.items()}, set.union)
    return places


def _merge(places, more, combine_required):
    for place, (offers, requires) in more.items():
        if place in places:
            offers, requires = places[place][0] | offers, combine_required(places[place][1], requires)
        places[place] = (offers, requires)
