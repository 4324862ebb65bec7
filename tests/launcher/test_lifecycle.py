"""Whole installs, as an operator meets them. Each takes seconds to set up, so each test is a long story."""

import json
import re
import signal
import subprocess
import sys

import urllib3

from base.folders import APP_DIR

LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("accounts", "{latest}")]
    operations = [migrations.RunSQL("UPDATE accounts_person SET username = upper(username)")]
"""


def request(install, method, path, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {"Accept-Encoding": "gzip"}
    return urllib3.request(method, f"http://127.0.0.1:{install.port}{path}", headers=headers, **options)


def usernames(install):
    code = "print(*Person.objects.order_by('id').values_list('username', flat=True))"
    return install.run("shell", "--verbosity=0", "--command", code).split()


def post_point(install, phone, second):
    return request(
        install, "GET", f"/ingest/osmand/{phone}?lat=48.1&lon=11.5&timestamp={1_750_000_000 + second}"
    ).status


def test_an_install_survives_a_kill_and_moves_house_in_a_backup(install, serve):
    install = install.but(data=install.folder / ("a long name, 100% too long for a socket; " * 3))
    server = serve(install)
    welcome = urllib3.request("GET", server.stdout.readline().split()[-1])
    script = request(install, "GET", re.search(r'/static/[^"]+\.js', welcome.data.decode())[0])
    assert (welcome.status, script.headers["Content-Encoding"]) == (200, "gzip")
    assert "immutable" in script.headers["Cache-Control"]
    assert "already running" in install.refusal()
    assert (install.data / "services").stat().st_mode & 0o777 == 0o700

    token = json.loads(install.run("adduser", "ada", "--admin", "--json"))["api_token"]
    assert install.run("dbshell", "--", "-Atc", "SELECT username FROM accounts_person") == "ada\n"
    request(install, "PUT", "/api/v1/consent/", token, json={"history": True})
    phone = request(install, "POST", "/api/v1/devices/", token, json={"name": "Phone"}).json()["token"]
    request(install, "PUT", "/api/v1/home/", token, json={"lat": 48.1, "lon": 11.5})
    assert post_point(install, phone, 0) == 200
    server.kill()
    server.wait()

    server = serve(install)
    assert request(install, "GET", "/api/v1/summary/", token).json()["points"] == 1
    (install.data / "files").mkdir(exist_ok=True)
    (install.data / "files/map").write_text("streets")
    install.run("backup", "moving.zip")
    server.send_signal(signal.SIGTERM)
    assert server.communicate() == ("", None)  # There is an admin, so no link followed the address.
    assert server.returncode == 0
    assert not (install.data / "services/postgres/postmaster.pid").exists()

    moved = install.but(data=install.folder / "new")
    moved.run("restore", "moving.zip")
    serve(moved)
    assert post_point(moved, phone, 1) == 200
    assert request(moved, "GET", "/api/v1/summary/", token).json()["points"] == 2
    assert len(request(moved, "GET", "/api/v1/corrections/", token).json()) == 1
    assert (moved.data / "files/map").read_text() == "streets"
    assert (moved.data / "secret-key").read_text() == (install.data / "secret-key").read_text()


def installed_from_a_wheel(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=APP_DIR, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--no-index", "-p", folder, *folder.glob("*.whl")], check=True)
    return folder / "bin/sojourn", next(folder.glob("lib/*/site-packages/sojourn"))


def test_an_upgrade_from_a_wheel_takes_a_backup_that_leads_back(install):
    sojourn, its_app = installed_from_a_wheel(install.folder / "venv")
    latest = max((its_app / "accounts/migrations").glob("0*.py"))
    latest.with_name("9999_later.py").write_text(LATER_MIGRATION.format(latest=latest.stem))
    newer = install.but(program=(sojourn,))
    install.run("adduser", "ada")

    assert usernames(newer) == ["ADA"]
    assert "comes from a newer release" in install.refusal("adduser", "bo")

    (backup,) = (install.data / "backups").glob("*-before-upgrade.zip")
    back = install.but(data=install.folder / "back")
    back.run("restore", backup)
    assert usernames(back) == ["ada"]
    assert "needs a checkout" in newer.refusal("test")


def test_analyze_prints_its_result_alone_and_stores_nothing(install):
    (install.folder / "empty.csv").write_text("time,lat,lon\n")
    (install.folder / "analysis.py").write_text("raise SystemExit('not ours')")

    result = json.loads(install.run("analyze", "empty.csv", "--json"))

    assert result["points"]["read"] == 0
    assert not install.data.exists()
