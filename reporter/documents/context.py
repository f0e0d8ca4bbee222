"""What every section builder is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from reporter.analysis.session import AnalysisSession
from reporter.documents.model import Figure
from reporter.figures.palette import Palette
from reporter.i18n.localiser import Localiser
from reporter.model.messages import Content, Message
from reporter.model.scope import Scope
from reporter.model.squad import Squad
from reporter.spec import Spec

# The figures that a section has for this data, by name. Listing them draws nothing.
type FigureFactories = Mapping[str, Callable[[], Figure]]


@dataclass(frozen=True)
class PageContext:
    """One audience's view of `session` in one language. The documents for screen and print share one context."""

    session: AnalysisSession
    scope: Scope
    localiser: Localiser
    _cache: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def squad(self) -> Squad:
        return self.session.squad

    @property
    def spec(self) -> Spec:
        return self.session.spec

    @cached_property
    def palette(self) -> Palette:
        return Palette(self.spec.report.colour)

    @cached_property
    def title(self) -> str:
        """The spec's title, or else the name of the only data file."""
        if self.spec.title:
            return self.localiser.translate(self.spec.title)
        path = Path(self.squad.inputs[0].name)
        if len(self.squad.inputs) > 1 or not path.suffix:
            return self.format_text(Message("wording", "default_title"))
        stem = path.stem.replace("_", " ").replace("-", " ")
        return stem[:1].upper() + stem[1:]

    def format_text(self, content: Content) -> str:
        """Return `content` as plain text, for the labels of a chart."""
        return self.localiser.format_text(content)

    def format_number(self, value: float, decimals: int) -> str:
        return self.localiser.formatter.format_decimal(value, decimals)

    def compute_once[T](self, function: Callable[[PageContext], T]) -> T:
        """Return `function(self)`, which is called only on first use. `function` must be defined at module level."""
        if function not in self._cache:
            self._cache[function] = function(self)
        return cast(T, self._cache[function])

    def get_figure(self, factories: FigureFactories, name: str) -> Figure:
        """Return the figure `name`, which is drawn only on first use."""
        if name not in self._cache:
            self._cache[name] = factories[name]()
        return cast(Figure, self._cache[name])
