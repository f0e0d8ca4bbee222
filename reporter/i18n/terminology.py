"""English variants of the messages, for tables whose id column is headed Player, Country or the like."""

import re

_SPORTS_NOUNS = {noun: f"{noun}s" for noun in ("player", "swimmer", "runner", "rider", "curler")}
_SCHOOL_NOUNS = {noun: f"{noun}s" for noun in ("pupil", "student")}
_SCHOOL_TERMS = {"squad": "cohort", "squads": "cohorts"}
_OTHER_NOUNS = {noun: f"{noun}s" for noun in ("sample", "team", "school", "participant")} | {
    "country": "countries",
    "city": "cities",
    "person": "people",
}
_OTHER_TERMS = {"test": "measure", "tests": "measures", "squad": "set", "squads": "sets"}
_ID_SUFFIX = re.compile(r"[ _-]*(id|name|code|number|no\.?)$")
_TERM = re.compile(r"%\(\w+\)s|\ban athlete\b|\w+", re.IGNORECASE)


def get_term_replacements(id_column: str) -> dict[str, str]:
    """Map each term of the source messages to the term that suits `id_column`."""
    noun = _ID_SUFFIX.sub("", id_column.casefold())
    for plurals, terms in ((_SPORTS_NOUNS, {}), (_SCHOOL_NOUNS, _SCHOOL_TERMS), (_OTHER_NOUNS, _OTHER_TERMS)):
        if noun in plurals:
            return {"athlete": noun, "athletes": plurals[noun], "an athlete": f"a {noun}"} | terms
    return {}


def replace_terms(message: str, replacements: dict[str, str]) -> str:
    """Apply `replacements` to the words of `message`, keeping capitals and placeholders."""

    def replace(match: re.Match[str]) -> str:
        term = replacements.get(match[0].lower())
        return match[0] if term is None else term.capitalize() if match[0][0].isupper() else term

    return _TERM.sub(replace, message) if replacements else message
