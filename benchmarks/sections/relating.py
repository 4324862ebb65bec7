from collections.abc import Iterator

from benchmarks import relate
from benchmarks.bench import SHARED, Bench
from benchmarks.tables import JUDGED, Table, at_least, at_most, duration

DOES = SHARED / "data/animals/does.csv"


def measure(bench: Bench) -> Iterator[Table]:
    rows = [
        [
            *(f"{row.pair}, {row.null}", f"{row.permutations:,}", duration(row.seconds), duration(row.plain_seconds)),
            *at_least(20, row.times_faster, "×"),
        ]
        for row in relate.speeds()
    ]
    header = ["pair and null model", "permutations", "Sojourn", "plain NumPy", *JUDGED]
    yield Table("The attraction test, on a simulated year at 5-minute steps", header, rows)

    rows = [[row.case, *_shares(row), *_judged(row)] for row in relate.calls_on_people(bench.scale.pairs)]
    title = f"Calls on {bench.scale.pairs} pairs of simulated people"
    yield Table(
        title,
        ["pairs", "attract", "avoid", *JUDGED],
        rows,
        "Verdicts over twelve weeks. A share of 5% in so few pairs comes out between 2% and 8%.",
    )

    if DOES.exists():
        rows = [[row.case, row.null, str(row.pairs), *_shares(row)] for row in relate.false_calls_on_does(DOES)]
        header = ["case", "null model", "pairs", "attract", "avoid"]
        yield Table("False calls on real collars", header, rows, "5% in all is nominal.")


def _shares(row: relate.Calls) -> list[str]:
    return [f"{row.attract_share:.1%}", f"{row.avoid_share:.1%}"]


def _judged(row: relate.Calls) -> tuple[str, str, str]:
    if "meeting" in row.case or "avoiding" in row.case:
        return at_least(90, 100 * (row.attract_share if "meeting" in row.case else row.avoid_share), "%")
    return at_most(5, 100 * (row.attract_share + row.avoid_share), "%")
