import json
import subprocess
import sys

import pytest

from tests.together.conftest import deer
from together.cli import main


@pytest.fixture
def herd_file(tmp_path):
    (path := tmp_path / "deer.csv").write_text(deer(28))
    return path


@pytest.fixture
def pairs_in(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)["pairs"]

    return run


def test_it_prints_every_pair_and_the_same_each_time(herd_file, pairs_in):
    pairs = pairs_in(herd_file)

    assert pairs == pairs_in(herd_file, "--every", 30, "--null", "routine", "--within", 100)
    assert len(pairs) == 15
    assert pairs[0].keys() >= {"a", "b", "meetings", "expected", "attraction", "avoidance", "verdict"}
    assert (pairs[0]["a"], pairs[0]["b"], pairs[0]["verdict"]) == ("Bracken", "Fern", "attract")


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same(herd_file, pairs_in, tmp_path):
    header, *rows = herd_file.read_text().replace(",", ";").splitlines()
    (saved := tmp_path / "saved.csv").write_text("\r\n".join([header.upper(), *rows[::-1], rows[0], ""]), "utf-8-sig")

    assert pairs_in(saved) == pairs_in(herd_file)


def test_it_lists_those_tied_to_one_subject(herd_file, pairs_in):
    assert [pair["b"] for pair in pairs_in(herd_file, "--subject", "Fern", "--level", 0.999)] == ["Bracken", "Moss"]


def test_the_table_says_what_short_data_lacks_and_needs_no_django(tmp_path):
    (path := tmp_path / "deer.csv").write_text(deer(3))
    script = "import sys, together.cli; together.cli.main(); sys.exit('django' in sys.modules)"

    result = subprocess.run([sys.executable, "-c", script, path, "--null", "shift"], capture_output=True, text=True)

    assert result.returncode == 0, result.stderr
    assert result.stdout.count("too little data") == 15
    assert "days on which both are tracked" in result.stdout
    assert "--null shuffle could decide, but it often takes a shared habit" in result.stdout


def test_bad_input_gets_a_sentence(herd_file, capsys):
    assert main(["no-such-file.csv"]) == main([str(herd_file), "--subject", "Bambi"]) == 1
    with pytest.raises(SystemExit):
        main([str(herd_file), "--within", "nan"])

    output = capsys.readouterr()
    assert output.out == ""
    assert all(cause in output.err for cause in ("No such file", "no id Bambi", "must be from 1"))


def test_the_two_real_bucks_attract_under_shuffle_and_are_too_brief_for_day_swaps(shared, pairs_in):
    bucks = shared / "data/animals/deer.csv"

    verdicts = [pairs_in(bucks, "--null", null)[0]["verdict"] for null in ("shuffle", "shift", "routine")]

    assert verdicts == ["attract", "too_little_data", "too_little_data"]
