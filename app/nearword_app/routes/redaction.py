"""Reports that earlier releases stored, or that compare with their versions, may quote secrets."""

from typing import Any

from nearword.evaluation.search import quoted_query
from nearword.text.secrets import looks_secret, without_secrets


def redacted(report: Any) -> Any:
    if isinstance(report, dict):
        if isinstance(report.get("corrected"), str):
            return report | quoted_query(report["query"], report["corrected"])
        return {name: redacted(value) for name, value in report.items()}
    if isinstance(report, list):
        return list(map(redacted, report))
    return without_secrets(report) if isinstance(report, str) and looks_secret(report) else report
