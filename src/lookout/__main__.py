"""`python -m lookout` is the `lookout` command."""

from lookout.cli.main import main

main()
