"""``python -m nsl.cli`` is the `nsl` command."""

from nsl.cli import main

raise SystemExit(main())
