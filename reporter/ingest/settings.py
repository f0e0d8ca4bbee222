"""Spec settings that resolve an error, as the TOML to quote in its message."""

from collections.abc import Mapping

import tomlkit


def format_settings(settings: Mapping[str, object]) -> str:
    return " and ".join(f"{key} = {format_value(value)}" for key, value in settings.items())


def format_value(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{tomlkit.key(key).as_string()} = {format_value(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return tomlkit.item(value).as_string()


def unwrap_single(names: list[str]) -> str | list[str]:
    """Return the only one of `names`, as a spec would have it, or else the list."""
    return names[0] if len(names) == 1 else names
