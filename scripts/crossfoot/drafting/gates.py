"""The real gates on the sample: it is published by its draft in a scratch project, which is then thrown away."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.drafting import writing
from crossfoot.drafting.drafts import Block, Draft
from crossfoot.failures import EngineError
from crossfoot.intake.pack import pack
from crossfoot.project import scaffold
from crossfoot.project.project import Project
from crossfoot.reader import DeliveredFile


def failures(draft: Draft, file: DeliveredFile, timezone: str) -> list[str]:
    with TemporaryDirectory(dir=file.path.parent) as folder:
        root = Path(folder, "trial")
        scaffold.init(root, example=False)
        feed_block = Block({"deliveries": "deliveries", "timezone": timezone})
        writing.write(Project(root), replace(draft, feed_block=feed_block, questions=[]))
        delivery = root / "deliveries" / "sample"
        delivery.mkdir(parents=True)
        shutil.copyfile(file.path, delivery / file.name)
        pack(delivery, None, None, {})
        return _publish(root)


def _publish(root: Path) -> list[str]:
    # The user's own settings would point this run at a real warehouse, or send its report to real people.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("DBT_", "CROSSFOOT_"))}
    done = subprocess.run(
        [sys.executable, "-P", "-m", "crossfoot.tethered", str(os.getpid()), "publish", "--json"],
        cwd=root,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    try:
        outcome = json.loads(done.stdout)
    except ValueError:
        raise EngineError(f"the gates could not be run: {done.stderr.decode(errors='replace')[-2000:]}") from None
    if "error" in outcome:
        raise EngineError(f"the gates could not be run: {outcome['error']}")
    if outcome["exit_code"] == EngineError.exit_code and outcome["failures"][0]["code"] != "READBACK_MISMATCH":
        raise EngineError(f"the gates could not be run: {outcome['failures'][0]['message']}")
    return [f"{failure['code']}: {failure['message']}" for failure in outcome["failures"]]
