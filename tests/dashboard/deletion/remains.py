"""What the server holds, found without naming a model, so that those added later are covered."""

from pathlib import Path

from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import connection

from accounts.caching import redis_client

ABOUT_NO_ONE = {
    "accounts_deletion",
    "auth_permission",
    "django_content_type",
    "django_migrations",
    "ingest_traffic",
    "spatial_ref_sys",
}


def table_contents():
    contents = {}
    with connection.cursor() as cursor:
        for table in set(connection.introspection.table_names()) - ABOUT_NO_ONE:
            cursor.execute(f"SELECT whole::text FROM {connection.ops.quote_name(table)} whole")
            contents[table] = sorted(cursor.fetchall())
    return contents


def tables_with_rows():
    return {table for table, rows in table_contents().items() if rows}


def everything_held():
    files = [path for path in Path(default_storage.location).rglob("*") if path.is_file()]
    return table_contents(), set(files), set(redis_client().scan_iter(cache.make_key("*")))
