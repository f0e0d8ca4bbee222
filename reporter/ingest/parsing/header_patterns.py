"""Patterns that classify a column by its header."""

import re

from reporter.ingest.parsing.normalisation import normalise_name


def _compile_header(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})(?: ?[(\[].*)?", re.IGNORECASE)


_PERSON = (
    "athlete|player|competitor|subject|participant|person|student|pupil|swimmer|rider|runner"
    "|spieler|joueur|jugador|atleta"
)
NAME = _compile_header(rf"(?:full[ _.]?|(?:{_PERSON})[ _.]?)?name|{_PERSON}|nom|nombre|nome|naam")
FIRST_NAME = _compile_header(r"(?:first|given|fore)[ _.]?name|first|vorname|prénom")
LAST_NAME = _compile_header(r"(?:last|family|sur)[ _.]?name|last|nachname")
CODE = _compile_header(r"(?:.*[ _.-])?(?:id|uuid|code)|(?-i:.*[a-z]I[dD])|(?:athlete|player|test|external)id")
# A player's number is on the shirt, and may change.
PERSON_CODE = _compile_header(
    rf"(?:{_PERSON}|member)[ _.]?(?:id|code)|(?:pupil|student|member|participant|subject)[ _.]?(?:no\.?|number|#)"
)
BIRTH = re.compile(r"birth|born|\bd\.?o\.?b\b|geburt|naissance|nacimiento", re.IGNORECASE)
DATE = _compile_header(
    r"(?!.*birth)(?:(?:.*[ _.])?(?:date|datum|fecha|timestamp)(?:[ _./]?time)?|(?:test|session)date)"
)
YEAR = _compile_header(r"year|season|year[ _.]?event|(?:test|event)[ _.]?year")
TIME = _compile_header(r"time|time of day|start time|uhrzeit")
COUNTER = _compile_header(
    r"#|n|no\.?|nr\.?|num|index|row|order|rank|place|bib|lane|heat|reps?|sets?|trials?|attempt|session|week|day|month"
    r"|round|visit|(?:.*[ _.])?(?:number|no\.?|#)|jersey|shirt|phone|mobile|zip|postcode|dob|.*birth.*|year of .*"
    r"|unnamed: \d+|column [a-z]{1,3}"
)
SEX = _compile_header(r"sex|gender|geschlecht|sexe|sexo")
_POSITION, _SPORT = (
    r"(?:(?:player|athlete|primary|playing)[ _.]?){0,2}(?:position|pos\.?)(?:[ _.]?(?:group|name))?",
    "sport|discipline",
)
POSITION = _compile_header(_POSITION)
SPORT = _compile_header(_SPORT)
GROUP = _compile_header(rf"{_POSITION}|{_SPORT}|team|squad|group|age[ _.]?group")
AGE_GROUP = _compile_header(r"(?:school[ _.]?)?(?:year|grade)|(?:age|year)[ _.]?(?:group|band|level)")
OTHER_PERSON = re.compile(r"coach|staff|parent|guardian|agent|tester|manager|physio|emergency", re.IGNORECASE)
FREE_TEXT = re.compile(r"note|comment|remark|injur|medic|status|diagnos|tag|exclu|unit|tester", re.IGNORECASE)
TEAM = _compile_header(r"(?:team|squad|club|school|mannschaft|[eé]quipe|equipo)s?(?:[ _.]?name)?")
UNIT = _compile_header(
    r"(?:.*[ _.]|[a-z]+(?-i:(?=U)))?(?:units?|uom|einheit|unité|unidad)(?:[ _.]?(?:name|of measure(?:ment)?))?"
)
# Tests whose results are as likely to be in hours and minutes as in minutes and seconds.
LONG_DURATION = re.compile(r"sleep|\bbed\b|marathon|ironman|triathlon|ultra|duration|session|training|hours", re.I)
ADDRESS = _compile_header(r"(?:.*[ _.])?e-?mail(?:[ _.]?address)?")
LENGTH = re.compile(r"height|\bht\b|stature|jump|broad|reach|span|touch|throw|\bft\b|feet", re.IGNORECASE)
SIDE = _compile_header(r"side|limb|leg|arm|hand|foot|direction|laterality")
TEST_NAMES = _compile_header(r"(?:test|metric|measure(?:ment)?|variable|parameter|exercise|event)(?:s|[ _.]?name)?")
TEST_TYPE = _compile_header(
    r"(?:test|jump|exercise)[ _.]?(?:type(?:[ _.]?name)?|name)|type|exercise|protocol|movement|(?:period"
    r"|drill)[ _.]?name"
)

_OTHER_ENTITY = re.compile(
    r"test|trial|session|team|club|row|record|rep[ _]?id|result|measure|device|unit|sensor|pod|activity|match"
    r"|game|event"
    r"|post|zip|country|position|group|injury|coach"
)


def is_athlete_code(header: str) -> bool:
    is_code = CODE.fullmatch(header) or PERSON_CODE.fullmatch(header)
    return bool(is_code) and not _OTHER_ENTITY.match(normalise_name(header))
