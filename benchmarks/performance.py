"""Every figure on the performance page. Run it on a quiet machine.

pip install -e ".[gym,benchmarks]"
python benchmarks/performance.py ../shared
"""

import argparse
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    scripts = {
        "speed": [shared],
        "startup": [shared],
        "environment": [shared / "reference/form.yaml"],
        "long_lists": [shared],
        "solve": [],
        "scaling": [shared],
        "search": [shared, "laptops", "1k", "10k", "100k"],
        "report": [shared],
    }
    for name, arguments in scripts.items():
        print(f"\n{name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments], check=True)


if __name__ == "__main__":
    main()
