import csv
import re


def test_every_sample_gives_the_count_and_dates_in_its_manifest(shared, read):
    folder = shared / "data" / "formats"
    with (folder / "manifest.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    expected, found = {}, {}

    for row in rows:
        result = read((folder / row["path"]).read_bytes())
        by_the_rules = re.search(r"rules give (\d+)", row["note"])
        count = int(by_the_rules[1] if by_the_rules else row["expected_points"])
        seconds = sorted(f"{time[:19]}Z" for time in result.times) or [""]
        expected[row["path"]] = count, row["first_utc"], row["last_utc"], count == 0
        found[row["path"]] = len(result.points.distinct()), seconds[0], seconds[-1], count == 0 and bool(result.notes)

    assert len(rows) > 50
    assert found == expected
