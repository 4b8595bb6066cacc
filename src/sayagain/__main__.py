"""Where the command starts, so that Ctrl-C is quiet even during the first imports."""

import sys


def main() -> None:
    try:
        from sayagain import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
