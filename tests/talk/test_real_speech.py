import csv
from concurrent.futures import ThreadPoolExecutor


def test_whisper_transcripts_beat_the_nearest_entry(shared, line):
    right = total = 0
    for path in (shared / "data/recognizers/whisper_tiny").glob("*.csv"):
        rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
        form = line(choice=sorted({row["said"] for row in rows}))
        for row in rows:
            mentions = form.reply(row["text"], "choice").mentions
            right += bool(mentions) and mentions[0].hypotheses[0][0] == row["said"]
        total += len(rows)
    assert right / total >= 0.56


def test_every_station_is_found_by_its_name_from_several_threads(shared, line):
    text = (shared / "data/uk_stations/stations.csv").read_text(encoding="utf-8")
    names = [row["stationName"] for row in csv.DictReader(text.splitlines())]
    form = line("en-gb", origin=names)
    context = form.context("origin")
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda name: form.listener.understand([(name, None)], context), names)
    assert [reply.mentions[0].hypotheses[0][0] for reply in replies] == names
