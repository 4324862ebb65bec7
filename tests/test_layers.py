import subprocess
import sys
from pathlib import Path

from django.core.management import call_command


def test_imports_point_against_the_flow_of_data(settings):
    lint = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    result = subprocess.run(lint, cwd=settings.BASE_DIR, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_every_model_change_has_its_migration(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes detected" in capsys.readouterr().out
