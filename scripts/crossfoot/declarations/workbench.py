"""Where people reach the workbench."""

import re
from collections.abc import Mapping

from crossfoot.base.failures import UsageError

URL_VAR = "crossfoot_workbench_url"
DEFAULT_PORT = 8240
# Plain enough to stand in a page, in Markdown and in a message as it is.
PLAIN_URL = re.compile(r"https?://(?:[A-Za-z0-9.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,5})?(?:/[A-Za-z0-9._~-]+)*")


def workbench_url(variables: Mapping[str, object]) -> str | None:
    url = str(variables.get(URL_VAR) or "").rstrip("/")
    if url and not PLAIN_URL.fullmatch(url):
        raise UsageError(f"var {URL_VAR} must be an address such as https://books.example.com, with no query or login")
    return url or None
