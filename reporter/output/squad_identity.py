"""Whether a build is of the same squad as the one in the output directory."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from reporter.output.manifest import RunManifest

# Of the smaller squad. Joiners and leavers stay above it; two teams that share a few athletes stay below.
_MIN_SHARED_PROPORTION = 0.5
_WORD_PATTERN, _ACCENT_PATTERN = re.compile(r"[^\W_]+"), re.compile("[\u0300-\u036f]")
_HASH_SUFFIX_PATTERN = re.compile(r"-[0-9a-f]{8}$")


def hash_names(names: Iterable[str]) -> list[str]:
    """Return the sorted, distinct hashes of `names`, which ignore case, accents, punctuation and word order."""
    return sorted({_hash_name(name) for name in names})


def _hash_name(name: str) -> str:
    words = _WORD_PATTERN.findall(_ACCENT_PATTERN.sub("", unicodedata.normalize("NFKD", name).casefold()))
    return f"{zlib.crc32(' '.join(sorted(words)).encode()):08x}"


def is_same_squad(previous: RunManifest, athlete_names: Mapping[str, str], name_hashes: list[str]) -> bool:
    """Compare the squad of `previous` with `athlete_names` (id to display name), whose hashes are `name_hashes`.

    Names decide, because two teams can use the same ids, such as shirt numbers. An id counts where it was the
    display name before. A manifest without "squad" holds the names in its profiles' paths.
    """
    slugs = (_HASH_SUFFIX_PATTERN.sub("", PurePosixPath(path).name) for path in previous.profiles.values())
    previous_hashes = set(previous.squad or hash_names(slugs))
    min_shared_count = _MIN_SHARED_PROPORTION * min(len(previous_hashes), len(name_hashes))
    return (
        len(previous_hashes.intersection(name_hashes)) >= min_shared_count
        or len(previous_hashes.intersection(hash_names(athlete_names))) >= min_shared_count
    )
