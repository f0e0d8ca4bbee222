"""Format 1 of mailing.json, which stored templates and leads in place of worded messages."""

from collections.abc import Mapping
from importlib.resources import files

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from reporter.errors import make_input_error
from reporter.mail.content import MessageRenderer, TemplateRenderer
from reporter.mail.manifest import AthleteEntry, MailEntry, MailManifest
from reporter.output.manifest import StoredModel
from reporter.spec.schema import EmailSpec


class Format1Athlete(StoredModel):
    name: str
    address: str
    lead: str
    digest: str


class Format1Report(StoredModel):
    digest: str
    metrics: list[str]


class Format1Manifest(StoredModel):
    fingerprint: str
    title: str
    email: EmailSpec
    templates: dict[str, str]
    report: Format1Report
    profile_metrics: list[str]
    athletes: dict[str, Format1Athlete]
    without_profile: list[str]

    def upgrade(self) -> MailManifest:
        """Word the messages. The digests stay, so that they match the delivery log."""
        renderer = MessageRenderer(self.email, self.title, create_template_renderer(self.templates))
        athletes = {
            athlete_id: AthleteEntry(
                name=athlete.name,
                address=athlete.address,
                digest=athlete.digest,
                content=renderer.render_athlete_message(athlete.name, athlete.lead),
            )
            for athlete_id, athlete in self.athletes.items()
        }
        return MailManifest(
            fingerprint=self.fingerprint,
            email=self.email,
            report=MailEntry(digest=self.report.digest, content=renderer.render_staff_message()),
            sources=[],
            groups={},
            digest_aliases={},
            athletes=athletes,
            without_profile=self.without_profile,
            report_metrics=self.report.metrics,
            profile_metrics=self.profile_metrics,
        )


def create_template_renderer(overrides: Mapping[str, str]) -> TemplateRenderer:
    """Return a renderer of the built-in templates in English, or of `overrides` (name to source) in their place."""
    built_in_loader = jinja2.FileSystemLoader(str(files("reporter.templates")))
    environment = SandboxedEnvironment(
        loader=jinja2.ChoiceLoader([jinja2.DictLoader(overrides), built_in_loader]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.i18n"],
    )
    environment.install_null_translations(newstyle=True)  # type: ignore[attr-defined]

    def render_template(name: str, /, **values: str) -> str:
        try:
            return environment.get_template(name).render(values)
        except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
            message = f"The template {name} fails: {error}. It can use {', '.join(values)}."
            raise make_input_error("template_invalid", message, template=name) from error

    return render_template
