import pytest


@pytest.fixture(autouse=True)
def shelf_folder(settings, tmp_path):
    folder = tmp_path / "backups"
    backups = {**settings.STORAGES["backups"], "OPTIONS": {"location": folder}}
    settings.STORAGES = {**settings.STORAGES, "backups": backups}
    settings.DATA_DIR = tmp_path / "data"
    return folder
