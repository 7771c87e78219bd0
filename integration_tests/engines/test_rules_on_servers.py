"""The generic tests' own cases, on each server."""

import json
import os
import subprocess
import sys

from harness import REPO

CASES = ["integration_tests/macros/test_rules.py", "integration_tests/macros/test_rules_on_money.py"]


def test_every_case_of_the_rules(server, tmp_path):
    engine, env = server
    output = {
        "type": engine,
        "host": env["CROSSFOOT_HOST"],
        "port": int(env["CROSSFOOT_PORT"]),
        "user": env["CROSSFOOT_USER"],
        "database": env["CROSSFOOT_DATABASE"],
        "schema": "rules",
        "threads": 3,
        **({"method": "none"} if engine == "trino" else {"password": env["DBT_ENV_SECRET_CROSSFOOT_PASSWORD"]}),
    }
    cases = subprocess.run(
        [sys.executable, "-m", "pytest", "--tb=short", f"--basetemp={tmp_path}", *CASES],
        cwd=REPO,
        env={**os.environ, "CROSSFOOT_RULES_OUTPUT": json.dumps(output)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert cases.returncode == 0, cases.stdout[-20000:]
