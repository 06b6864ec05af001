import sys

from consistency_lint.cli import main

sys.exit(main())
