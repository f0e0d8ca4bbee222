"""The colours of charts and stylesheets: one accent, its opposite and greys, safe for colour-blind readers."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

INK = "#16212b"
MUTED = "#5b6874"
SLATE = "#84929e"
SOFT = "#a9b5bf"
RULE = "#dde3e8"
BAND = "#e4eaee"
PANEL = "#eff3f6"
WHITE = "#ffffff"
BLACK = "#000000"
ORANGE = "#b8500f"
BLUE = "#1f63a8"
# Okabe and Ito's colours, darkened until they are legible as text.
GROUP_COLOURS = ("#0068a5", "#c25400", "#00805c", "#b0508a", "#7a6500", "#3d4852")
# Colour maps are quantised, so that shapes of similar value share one SVG element.
DIVERGING_STEPS = 12
SEQUENTIAL_STEPS = 5
_MIN_TEXT_CONTRAST = 4.5


def parse_colour(colour: str) -> bytes:
    """Return the red, green and blue channels of a `#rrggbb` colour."""
    return bytes.fromhex(colour[1:])


@lru_cache(maxsize=512)
def mix_colours(start: str, end: str, fraction: float) -> str:
    """Interpolate linearly from `start` (`fraction` 0) to `end` (`fraction` 1)."""
    channels = zip(parse_colour(start), parse_colour(end), strict=True)
    return "#" + bytes(round(first + (second - first) * fraction) for first, second in channels).hex()


def compute_contrast(first: str, second: str = WHITE) -> float:
    """Return the WCAG contrast ratio of two colours, from 1 to 21."""
    darker, lighter = sorted((_compute_luminance(first), _compute_luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


def _compute_luminance(colour: str) -> float:
    channels = (channel / 255 for channel in parse_colour(colour))
    red, green, blue = (value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


@lru_cache(maxsize=512)
def choose_text_colour(background: str) -> str:
    """Return white or ink, whichever has more contrast with `background`."""
    return max(WHITE, INK, key=lambda colour: compute_contrast(colour, background))


@dataclass(frozen=True)
class Palette:
    """The colours derived from a club's `brand` colour."""

    brand: str

    @cached_property
    def accent(self) -> str:
        """The brand colour, darkened until it is legible as text on white."""
        shades = (mix_colours(self.brand, BLACK, step / 20) for step in range(21))
        return next(shade for shade in shades if compute_contrast(shade) >= _MIN_TEXT_CONTRAST)

    @cached_property
    def opposite(self) -> str:
        """Orange, or blue if a colour-blind reader could confuse the accent with orange."""
        red, green, blue = parse_colour(self.accent)
        return BLUE if max(red, green) > blue + 30 else ORANGE

    @property
    def good(self) -> str:
        """The colour of strong results. It is never a red or orange accent, which would read as an alert."""
        return self.accent if self.opposite == ORANGE else BLUE

    @property
    def bad(self) -> str:
        """The colour of weak results and alerts."""
        return ORANGE

    @property
    def named_colours(self) -> dict[str, str]:
        """Every colour that stylesheets use, by name."""
        greys = {"ink": INK, "muted": MUTED, "slate": SLATE, "soft": SOFT, "rule": RULE, "panel": PANEL}
        return greys | {
            "band": BAND,
            "white": WHITE,
            "accent": self.accent,
            "opposite": self.opposite,
            "good": self.good,
            "bad": self.bad,
        }

    def get_diverging_colour(self, value: float) -> str:
        """Map `value` to the opposite colour at −1, a pale grey at 0 and the accent at 1."""
        fraction = round(min(1, abs(value)) * DIVERGING_STEPS) / DIVERGING_STEPS
        return mix_colours("#f7f8fa", self.accent if value > 0 else self.opposite, fraction)

    def get_sequential_colour(self, value: float) -> str:
        """Map `value` to a light grey at 0 and a dark accent at 1."""
        fraction = round(min(1, max(0, value)) * SEQUENTIAL_STEPS) / SEQUENTIAL_STEPS
        return mix_colours("#c3ccd4", mix_colours(self.accent, BLACK, 0.2), fraction)
