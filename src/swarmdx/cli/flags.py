"""A command's flags, made from the declaration of its settings."""

from argparse import ArgumentParser, BooleanOptionalAction
from importlib import import_module
from pathlib import Path
from typing import Any

from swarmdx.findings import flag_of, from_shell
from swarmdx.messages import _, paragraph
from swarmdx.settings import SECTIONS, Option, Settings

# Where the names that an option takes are registered. The settings lie below these, and cannot list them.
_REGISTRIES = {
    "method": ("swarmdx.model.registry", "METHODS"),
    "optimizer": ("swarmdx.optimize", "OPTIMIZERS"),
}


def add_flags(parser: ArgumentParser, *kinds: type[Settings]) -> None:
    """Give `parser` a flag for each option. Values stay text, for the settings to convert and check."""
    options = [option for kind in kinds for option in kind.options().values()]
    for section, title in SECTIONS.items():
        group = parser.add_argument_group(str(title))
        for option in options:
            if option.section == section:
                flags = dict.fromkeys(map(flag_of, (*option.aliases, option.name)))
                group.add_argument(*flags, dest=option.name, help=_help(option), **_parsing(option))


def _parsing(option: Option) -> dict[str, Any]:
    if option.type is bool:
        return {"action": BooleanOptionalAction}  # the negative overrides a settings file
    return {
        "action": "append" if option.is_list else "store",
        "metavar": option.metavar,
        "type": str if option.type is Path else from_shell,
    }


def _help(option: Option) -> str:
    sentences = [str(option.help)]
    for word in _REGISTRIES.keys() & {option.name, *option.aliases}:
        module, registry = _REGISTRIES[word]
        sentences.append(
            _("Choose from: {choices}.", choices=", ".join(getattr(import_module(module), registry)))
        )
    if option.default and option.type is not bool:
        sentences.append(_("The default is {value}.", value=option.default))
    return paragraph(sentences).replace("%", "%%")
