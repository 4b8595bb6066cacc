"""What to say when an optional package is not installed."""


def missing_extra(purpose: str, extra: str) -> str:
    return f"{purpose} needs an extra: pip install 'sayagain[{extra}]'"
