import re
import subprocess
import sys
from pathlib import Path

from django.core.management import call_command


def test_imports_point_against_the_flow_of_data(settings):
    lint = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    result = subprocess.run(lint, cwd=settings.BASE_DIR, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_only_ingest_knows_the_points_table(settings):
    knows = re.compile(r"ingest_(point|sparecopy)|ingest\.models(\.points)? import (\([^)]*|.*)\b(Point|SpareCopy)\b")
    apps = ("accounts", "analysis", "base", "config", "dashboard", "jobs", "operations", "roads", "together")
    files = [path for app in apps for path in (settings.BASE_DIR / app).rglob("*.py")]

    assert files
    assert [path for path in files if knows.search(path.read_text())] == []


def test_every_model_change_has_its_migration(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes detected" in capsys.readouterr().out
