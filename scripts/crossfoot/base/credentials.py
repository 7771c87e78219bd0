"""A database's error may quote what it was given, and the ledger never forgets."""

import os
import re

IN_A_CONNECTION_STRING = re.compile(r"(?i)(://[^/\s:@]*:)[^/\s]*(?=@)|(\b(?:password|token|secret)=)[^\s'\"&;]+")


def scrubbed(text: str) -> str:
    secrets = (value for name, value in os.environ.items() if name.startswith("DBT_ENV_SECRET") and value.strip())
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "*****")
    return IN_A_CONNECTION_STRING.sub(lambda match: f"{match[1] or match[2]}*****", text)
