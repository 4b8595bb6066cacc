"""Writes computers.json: 350 made-up configurations of about 2004, in two tables."""

import json
import random
from pathlib import Path

COUNT = 350
BRANDS = ["Acer", "Asus", "Compaq", "Dell", "Fujitsu", "Gateway", "Lenovo", "Samsung", "Sony", "Toshiba"]
PROCESSORS = {
    ("notebook", "PC"): ["Pentium M", "Pentium four", "Celeron", "Athlon"],
    ("desktop", "PC"): ["Pentium three", "Pentium four", "Celeron", "Athlon", "Duron"],
    ("notebook", "Mac"): ["G three", "G four"],
    ("desktop", "Mac"): ["G four", "G five"],
}
SPEEDS = [f"{tenths / 10} gigahertz" for tenths in range(12, 30, 2)]
MEMORIES = [f"{size} megabytes" for size in (128, 256, 512, 768)]
DISKS = [f"{size} gigabytes" for size in (15, 20, 30, 40, 50, 60, 80)]


def configurations() -> dict[str, list[dict[str, str]]]:
    luck = random.Random(0)
    tables: dict[str, list[dict[str, str]]] = {"notebook": [], "desktop": []}

    def near(options: list[str], grade: float) -> str:
        """A better machine tends to be better in every way."""
        return options[int(len(options) * (0.4 * grade + 0.6 * luck.random()))]

    while sum(map(len, tables.values())) < COUNT:
        kind, grade = luck.choice(list(tables)), luck.random()
        platform = "Mac" if luck.random() < 0.25 else "PC"
        record = {
            "platform": platform,
            "processor": luck.choice(PROCESSORS[kind, platform]),
            "speed": near(SPEEDS, grade),
            "memory": near(MEMORIES, grade),
            "disk": near(DISKS, grade),
            "brand": "Apple" if platform == "Mac" else luck.choice(BRANDS),
        }
        if record not in tables[kind]:
            tables[kind].append(record)
    return tables


def as_json() -> str:
    """One record a line."""
    tables = [
        f'"{name}": [\n' + ",\n".join(map(json.dumps, records)) + "\n]"
        for name, records in configurations().items()
    ]
    return "{" + ",\n".join(tables) + "}\n"


if __name__ == "__main__":
    Path(__file__).with_name("computers.json").write_text(as_json(), encoding="utf-8")
