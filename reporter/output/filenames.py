"""Paths of profiles and group reports that are safe and distinct on every system, and stable between builds."""

import hashlib
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

_RESERVED_NAME_PATTERN = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_MAX_SLUG_BYTES = 80


def assign_profile_paths(names: Mapping[str, str], previous_paths: Mapping[str, str]) -> dict[str, str]:
    """Map each athlete id in `names` (id to display name) to a path without a suffix."""
    slugs = {athlete_id: _make_slug(name, "athlete") for athlete_id, name in names.items()}
    return _assign_paths("profiles/{}", slugs, previous_paths)


def assign_group_paths(groups: Iterable[str], previous_paths: Mapping[str, str]) -> dict[str, str]:
    """Map each value in `groups` to the path of its report, without a suffix."""
    return _assign_paths("groups/{}/report", {group: _make_slug(group, "group") for group in groups}, previous_paths)


def _assign_paths(pattern: str, slugs: Mapping[str, str], previous_paths: Mapping[str, str]) -> dict[str, str]:
    """Add a hash of the key to colliding `slugs`. A previous path is never reassigned: its files may still exist."""
    slug_counts = Counter(slug.casefold() for slug in slugs.values())
    reserved_paths = {path.casefold() for path in previous_paths.values()}
    paths = {}
    for key, slug in slugs.items():
        plain_path = pattern.format(slug)
        hashed_path = pattern.format(f"{slug}-{hashlib.sha256(key.encode()).hexdigest()[:8]}")
        if previous_paths.get(key, "").casefold() in (plain_path.casefold(), hashed_path.casefold()):
            paths[key] = previous_paths[key]
        elif slug_counts[slug.casefold()] > 1 or plain_path.casefold() in reserved_paths:
            paths[key] = hashed_path
        else:
            paths[key] = plain_path
    return paths


def _make_slug(name: str, prefix: str) -> str:
    """Join the words of `name` with hyphens. `prefix` replaces an empty result, and precedes a reserved one."""
    normalised = unicodedata.normalize("NFKC", name)
    words = "".join(character if unicodedata.category(character)[0] in "LNM" else " " for character in normalised)
    encoding = sys.getfilesystemencoding()
    encodable_words = words.encode(encoding, "ignore").decode(encoding).split()
    slug = "-".join(encodable_words).encode()[:_MAX_SLUG_BYTES].decode(errors="ignore").strip("-")
    if not any(map(str.isalnum, slug)):
        return prefix
    return f"{prefix}-{slug}" if _RESERVED_NAME_PATTERN.fullmatch(slug) else slug
