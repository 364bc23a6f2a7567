"""A command's flags, made from the declaration of its settings."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from swarmdx.findings import flag_of, from_shell
from swarmdx.messages import _, paragraph
from swarmdx.model import registry
from swarmdx.settings import SECTIONS, Option, Settings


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


def _registered_names(option: Option) -> Iterable[str]:
    """The registries lie above the settings, so an option cannot list these itself."""
    if option.name in ("optimizer", "optimizers"):
        from swarmdx.optimize import OPTIMIZERS  # needs NumPy, which most commands' help can do without

        return OPTIMIZERS
    methods = {
        "method": registry.names(saves=True),
        "methods": tuple(registry.METHODS),
        "comparators": registry.COMPARATORS,
    }
    return methods.get(option.name, ())


def _help(option: Option) -> str:
    sentences = [str(option.help)]
    if names := _registered_names(option):
        sentences.append(_("Choose from: {choices}.", choices=", ".join(names)))
    if option.default and option.type is not bool:
        sentences.append(_("The default is {value}.", value=option.default))
    return paragraph(sentences).replace("%", "%%")
