"""The real gates on the sample: it is published by its draft in a scratch project, which is then thrown away."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.base.failures import CrossfootError, EngineError
from crossfoot.base.own_process import call_apart, without_the_users_settings
from crossfoot.base.progress import silent
from crossfoot.dbt_bridge.project import Project
from crossfoot.drafting import scaffold, writing
from crossfoot.drafting.drafts import Block, Draft
from crossfoot.intake.pack import pack
from crossfoot.intake.reader import DeliveredFile
from crossfoot.publishing.options import Options
from crossfoot.publishing.run import publish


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
    try:
        outcome = call_apart(partial(publish, Project(root), Options()), silent, without_the_users_settings())
    except CrossfootError as error:
        raise EngineError(f"the gates could not be run: {error}") from None
    if outcome.exit_code == EngineError.exit_code and outcome.failures[0].code != "READBACK_MISMATCH":
        raise EngineError(f"the gates could not be run: {outcome.failures[0].message}")
    return [f"{failure.code}: {failure.message}" for failure in outcome.failures]
