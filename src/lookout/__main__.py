"""Where the `lookout` command starts."""

import gc
from typing import NoReturn


def main() -> NoReturn:
    gc.set_threshold(
        50_000
    )  # What imports make is kept, so looking it over for garbage only delays the start.
    from lookout.cli import main as cli

    cli.main()


if __name__ == "__main__":
    main()
