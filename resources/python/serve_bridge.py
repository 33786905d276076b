"""What the engine runs. As a script, it finds the package beside it with nothing installed."""

import sys

OLDEST = (3, 10)

if sys.version_info < OLDEST:
    sys.exit("It is Python {}.{}, and Fiducial needs {}.{}.".format(*sys.version_info[:2], *OLDEST))

from fiducial.bridge.main import main  # noqa: E402

main()
