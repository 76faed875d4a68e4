"""`python -m greyfast`."""

import sys

from greyfast.cli import main

sys.exit(main())
