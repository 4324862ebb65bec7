from collections import Counter

from django.apps import apps
from django.contrib.sessions.models import Session

from accounts.holdings import HOLDINGS
from accounts.models import Person
from config.wiring import MAP_AREAS, RESULTS, TILE_INDEX, TOGETHER

# Every other table is taken to belong to someone, even one that holds a person's id without a foreign key.
OF_THE_SERVER = {
    *("accounts.Deletion", "ingest.Traffic", "roads.Region"),
    *("auth.Group", "auth.Group_permissions", "auth.Permission", "contenttypes.ContentType", "socialaccount.SocialApp"),
}


def leads_to_a_person(model, *, by_cascade=False):
    keys = [field for field in model._meta.fields if field.is_relation and field.related_model is not model]
    keys = [key for key in keys if not by_cascade or key.remote_field.on_delete.__name__ == "CASCADE"]
    return model is Person or any(leads_to_a_person(key.related_model, by_cascade=by_cascade) for key in keys)


def test_every_table_of_a_person_is_named_by_exactly_one_holding():
    tables = [model for model in apps.get_models(include_auto_created=True) if model._meta.managed]
    personal = [model for model in tables if leads_to_a_person(model) or model._meta.label not in OF_THE_SERVER]

    named = Counter(model for holding in HOLDINGS for model in (*holding.history, *holding.account))

    assert named == Counter(personal), "docs/development.md says how to add a table"


def test_a_table_that_no_holding_empties_goes_with_the_persons_row():
    kept = {model for holding in HOLDINGS for model in holding.account} - {Session}  # Ended as the account closes.

    assert [model for model in kept if not leads_to_a_person(model, by_cascade=True)] == []


def test_a_history_is_in_the_archive_unless_it_is_made_again_or_is_also_a_friends():
    assert [holding for holding in HOLDINGS if holding.history and not holding.archived] == [
        TILE_INDEX,
        TOGETHER,
        MAP_AREAS,
        RESULTS,
    ]
