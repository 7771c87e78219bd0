"""The command line as `crossfoot.publish()` runs it: it stops when its caller is gone, however that ended."""

import os
import signal
import sys
import threading
import time

from crossfoot.cli import main


def _follow(caller: int) -> None:
    while os.getppid() == caller:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_follow, args=[int(sys.argv[1])], daemon=True).start()
    main(sys.argv[2:])
