"""The build's side of mail: it words every message, and stores it with the digest that decides when it is owed."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reporter.errors import ErrorCollector, InputError, InputIssue, suggest_match
from reporter.mail.content import MessageRenderer
from reporter.mail.manifest import AthleteEntry, GroupEntry, MailEntry, MailManifest
from reporter.mail.sources import describe_sources
from reporter.model.squad import Metric, Squad
from reporter.output.digests import compute_result_digests, format_last_test_dates
from reporter.output.manifest import MAIL_MANIFEST_PATH, RunManifest
from reporter.spec import Spec


@dataclass(frozen=True)
class MailInputs:
    """What the messages of a build are made from. An `int` is an athlete's row in the squad.

    `source_paths` are the data and spec files. `groups` maps each value of `[report] split_by` to its athletes, and
    `comments` holds the coach's comment of each athlete who has one.
    """

    squad: Squad
    spec: Spec
    report_metrics: Sequence[Metric]
    profile_metrics: Sequence[Metric]
    get_lead: Callable[[int], str]
    athlete_renderers: Sequence[MessageRenderer]
    staff_renderer: MessageRenderer
    source_paths: Sequence[Path] = ()
    groups: Mapping[str, Sequence[int]] = field(default_factory=dict)
    comments: Mapping[int, str] = field(default_factory=dict)


class MailManifestBuilder:
    """Create it before any page is rendered: it raises InputError for a bad placeholder, template or group."""

    def __init__(self, inputs: MailInputs, output_directory: Path) -> None:
        self._inputs, self._directory = inputs, output_directory
        self._settings = settings = inputs.spec.email
        errors = ErrorCollector()
        with errors.collect():
            for renderer in dict.fromkeys(inputs.athlete_renderers):
                renderer.render_athlete_message("name", "lead")
        with errors.collect():
            self._staff_content = inputs.staff_renderer.render_staff_message()
        with errors.collect():
            self._staff_by_group = _resolve_group_staff(settings.group_staff, inputs.groups)
        errors.raise_if_any()
        self._has_recipients = bool(settings.address or settings.staff or settings.group_staff)
        self._sources = describe_sources(inputs.source_paths, output_directory) if self._has_recipients else []

    def serialise(self, previous: RunManifest, manifest: RunManifest) -> bytes:
        """Return mailing.json for the build that `manifest` describes, which follows the build `previous`."""
        inputs, squad = self._inputs, self._inputs.squad
        pdf_ids = {key for key, stem in manifest.profiles.items() if f"{stem}.pdf" in manifest.files}
        has_pdf = squad.results.index.isin(pdf_ids)
        athletes = self._build_athlete_entries(has_pdf.nonzero()[0].tolist()) if pdf_ids else {}
        staff_digests = compute_result_digests(squad, inputs.report_metrics) if self._has_recipients else []
        comment = inputs.spec.report.comment or ""
        report = MailEntry(digest=_combine_digests(comment, *sorted(staff_digests)), content=self._staff_content)
        groups = {
            group: GroupEntry(
                staff=staff,
                digest=_combine_digests(comment, *sorted(staff_digests[index] for index in inputs.groups[group])),
                content=inputs.staff_renderer.render_staff_message(group),
            )
            for group, staff in self._staff_by_group.items()
        }
        mail_manifest = MailManifest(
            fingerprint=manifest.fingerprint,
            email=self._settings,
            sources=self._sources,
            report=report,
            groups=groups,
            athletes=athletes,
            without_profile=squad.names[~has_pdf].tolist(),
            report_metrics=[metric.label for metric in inputs.report_metrics],
            profile_metrics=[metric.label for metric in inputs.profile_metrics],
            digest_aliases=self._find_digest_aliases(previous, athletes, report),
        )
        return mail_manifest.serialise()

    def _build_athlete_entries(self, indices: Sequence[int]) -> dict[str, AthleteEntry]:
        inputs, squad = self._inputs, self._inputs.squad
        ids, names, addresses = squad.results.index.tolist(), squad.names.tolist(), squad.addresses.tolist()
        digests = compute_result_digests(squad, inputs.profile_metrics)
        last_tests = format_last_test_dates(squad, inputs.profile_metrics)
        return {
            ids[index]: AthleteEntry(
                name=names[index],
                address=addresses[index],
                last_test=last_tests[index],
                digest=_combine_digests(digests[index], inputs.comments.get(index, "")),
                content=inputs.athlete_renderers[index].render_athlete_message(names[index], inputs.get_lead(index)),
            )
            for index in indices
        }

    def _find_digest_aliases(
        self, previous: RunManifest, athletes: Mapping[str, AthleteEntry], report: MailEntry
    ) -> dict[str, str]:
        if not (self._directory / MAIL_MANIFEST_PATH).exists():
            return {}
        from reporter.mail.migration import find_digest_aliases

        inputs, ids = self._inputs, self._inputs.squad.results.index
        # Format 1 had no comments, so a page with one has not been sent.
        commented_ids = {ids[index] for index, comment in inputs.comments.items() if comment}
        digests: dict[str | None, str] = {
            key: entry.digest for key, entry in athletes.items() if key not in commented_ids
        }
        digests |= {None: report.digest} if self._has_recipients and not inputs.spec.report.comment else {}
        metrics = inputs.report_metrics, inputs.profile_metrics
        return find_digest_aliases(self._directory, previous, inputs.squad, inputs.spec, metrics, digests)


def _resolve_group_staff(group_staff: Mapping[str, list[str]], groups: Collection[str]) -> dict[str, list[str]]:
    """Key the addresses in `group_staff` by their value in `groups`, which may be spelled in another case."""
    spellings = {group.casefold(): group for group in groups}
    staff_by_group: dict[str, list[str]] = {}
    issues = []
    for key, addresses in group_staff.items():
        if (group := key if key in groups else spellings.get(key.casefold())) is None:
            message = f'[email] group_staff: "{key}" is not a group of [report] split_by. {suggest_match(key, groups)}'
            issues.append(InputIssue("unknown_group", message, group=key))
        elif addresses:
            staff_by_group.setdefault(group, []).extend(addresses)
    if issues:
        raise InputError(*issues)
    return staff_by_group


def _combine_digests(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
