"""Reports that earlier releases stored, or that compare with their versions, may list secrets as words."""

from typing import Any

from nearword.text.secrets import looks_secret, without_secrets


def redacted(report: Any) -> Any:
    if isinstance(report, dict):
        return {name: redacted(value) for name, value in report.items()}
    if isinstance(report, list):
        return list(map(redacted, report))
    return without_secrets(report) if isinstance(report, str) and looks_secret(report) else report
