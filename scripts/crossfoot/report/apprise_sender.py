"""A script that sends one message, read from standard input, and answers by exit code: see `sending.PROBLEMS`."""

import io
import json
import logging
import re
import sys
from typing import Any

# Only email gets the page, which holds records. A chat channel gets the verdict.
EMAIL = re.compile(r"(mailtos?|mailgun|ses|sendgrid|o365|azure|smtp2go|sparkpost|resend|brevo|postmark)://")
SIGNS = {
    11: r"\(53[045],|[Aa]uthentication|error=40[13]|Unauthorized",
    12: r"Connection refused|Name or service|name resolution|unreachable|timed out|nodename nor",
}


def main() -> int:
    import apprise

    message = json.load(sys.stdin)
    log = io.StringIO()
    logging.basicConfig(stream=log, level=logging.DEBUG)
    services = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Crossfoot", app_desc="Crossfoot"))
    if not services.add(message["url"]):
        return 10
    kinds: dict[str, Any] = {"good": apprise.NotifyType.SUCCESS, "warn": apprise.NotifyType.WARNING}
    start = log.tell()
    # apprise may find several destinations in one text, so each is asked what it is.
    sent = [
        apprise.Apprise(service).notify(
            title=message["title"],
            body=message["body"],
            body_format="text",
            notify_type=kinds.get(message["tone"], apprise.NotifyType.FAILURE),
            attach=message["page"] if EMAIL.match(service.url(privacy=True)) else None,
        )
        for service in services
    ]
    if all(sent):
        return 0
    return next((code for code, sign in SIGNS.items() if re.search(sign, log.getvalue()[start:])), 1)


if __name__ == "__main__":
    sys.exit(main())
