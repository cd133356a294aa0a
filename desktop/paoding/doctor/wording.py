"""The doctor's verdicts, for the page, the terminal and the export."""

from collections.abc import Iterator

from paoding.base.i18n import _, ngettext
from paoding.doctor.model import Diagnosis, Repair, Result, Status


def status_name(status: Status) -> str:
    return {"ok": _("ok"), "skipped": _("skipped"), "warning": _("warning"), "error": _("error")}[status]


def headline(diagnosis: Diagnosis) -> str:
    if count := diagnosis.count("error"):
        return ngettext("{n} problem needs attention", "{n} problems need attention", count).format(n=count)
    if count := diagnosis.count("warning"):
        return ngettext("No errors, but {n} warning", "No errors, but {n} warnings", count).format(n=count)
    return _("Nothing is wrong")


def result_lines(result: Result) -> Iterator[str]:
    yield f"[{status_name(result.status)}] {result.title}"
    for finding in result.findings:
        yield f"    {finding.problem}"
        if finding.fix:
            yield "      " + _("Fix: {fix}").format(fix=finding.fix.label)


def verdict(repair: Repair) -> str:
    sentences = {
        "verified": _("Fixed. DSH started on trial afterwards. The files as they were are in {folder}."),
        "unverified": _("The fixes were made, but there is no DSH to try them on. The earlier files are in {folder}."),
        "incomplete": _("The fixes were made, but problems remain. The files as they were are in {folder}."),
        "taken-back": _("The fixes made things worse, so they were taken back."),
    }
    return sentences[repair.outcome].format(folder=repair.backup)
