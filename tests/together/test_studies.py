import csv

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.consent import set_consent
from accounts.deletion import delete_account
from ingest.models import Point
from tests.together.conftest import deer
from together import examples, graph
from together.studies import limits


@pytest.fixture
def upload(ada, client_for, worker):
    def run(text, **options):
        with worker():
            reply = client_for(ada).post("/api/v1/studies/", {"file": SimpleUploadedFile("deer.csv", text), **options})
        return client_for(ada).get(f"/api/v1/studies/{reply.json()['id']}/") if reply.status_code == 201 else reply

    return run


def verdicts(study):
    return {(pair["a"], pair["b"]): pair["verdict"] for pair in study["pairs"] if pair["verdict"] != "none"}


def test_a_study_finds_the_herds_ties_and_stays_out_of_the_history(upload):
    study = upload(deer(160).encode(), every_minutes="").json()

    assert (study["state"], study["null_model"], study["used_every_minutes"]) == ("done", "shift", 30)
    friends = [("Bracken", "Fern"), ("Bracken", "Moss"), ("Fern", "Moss")]
    assert verdicts(study) == dict.fromkeys(friends, "attract") | {("Flint", "Thorn"): "avoid"}
    assert not Point.objects.exists()


def test_it_can_be_run_again_with_other_options(upload, ada, client_for, worker):
    url = f"/api/v1/studies/{upload(deer(14).encode()).json()['id']}/"

    with worker():
        assert client_for(ada).patch(url, {"null_model": "routine", "every_minutes": 60}).json()["pairs"] == []
        assert client_for(ada).patch(url, {"within_m": 5}).status_code == 400  # Still running.

    study = client_for(ada).get(url).json()
    assert (study["null_model"], study["used_every_minutes"], len(study["pairs"])) == ("routine", 60, 15)


def test_the_graph_dashes_what_fails_the_correction(ada):
    edges = graph.study_graph(examples.study(ada, deer(20), "deer.csv"))["edges"]

    assert ("Bracken", "Fern", "attract", False) in [(e["a"], e["b"], e["verdict"], e["stands"]) for e in edges]


def test_a_study_that_cannot_decide_ranks_its_pairs_and_offers_another_null_model(ada, client_for):
    study = examples.study(ada, deer(5), "deer.csv")

    page = client_for(ada).get(f"/studies/{study.pk}/")

    assert {pair["verdict"] for pair in study.pairs} == {"too_little_data"}
    friends = {("Bracken", "Fern"), ("Bracken", "Moss"), ("Fern", "Moss")}
    assert {(pair["a"], pair["b"]) for pair in page.context["pairs"][:3]} == friends
    assert {(edge["a"], edge["b"]) for edge in page.context["graph"]["edges"]} >= friends
    assert "Run with the shuffle model" in page.text


def test_a_study_from_before_other_null_models_were_offered_still_opens(ada, client_for):
    study = examples.study(ada, deer(5), "deer.csv")
    study.pairs = [{key: value for key, value in pair.items() if key != "try_null"} for pair in study.worded_pairs]
    study.save()

    assert "Too little data for 15" in client_for(ada).get(f"/studies/{study.pk}/").text
    assert client_for(ada).get(f"/api/v1/studies/{study.pk}/").json()["pairs"] == study.pairs


def test_what_a_study_says_is_worded_in_the_language_of_whoever_reads_it(ada, client_for, monkeypatch):
    header, first, *rest = deer(5).splitlines()
    study = examples.study(ada, "\n".join([header, first.replace("Bracken", ""), *rest]), "deer.csv")
    url = f"/api/v1/studies/{study.pk}/"
    english = client_for(ada).get(url).json()
    assert english["message"] == "Rows left out (no id): 1."
    assert english["pairs"][0]["needed"] == "150 days on which both are tracked"

    german = {
        "Rows left out (%(reason)s): %(count)s.": "%(count)s ausgelassen: %(reason)s.",
        "no id": "keine Kennung",
        "%(count)s days on which both are tracked": "%(count)s gemeinsame Tage",
    }
    monkeypatch.setattr("together.models.studies.gettext", german.get)

    assert client_for(ada).get(url).json()["message"] == "1 ausgelassen: keine Kennung."
    for path in (url, f"{url}pairs.csv", f"/studies/{study.pk}/"):
        assert "150 gemeinsame Tage" in client_for(ada).get(path).text


@pytest.mark.parametrize(
    "names",
    [
        [f"Cervus-elaphus-2019-collar-{number}" for number in (1, 2, 10, 11)],
        [f"study-{site}-animal-number-{number}-gps" for site in "AB" for number in (1, 2)],
        ["Rex", "Rex the second of that name", "Rex the second of that name too"],
    ],
)
def test_long_ids_stay_short_and_apart_in_the_graph(names):
    labels = graph.labels_of(names)

    assert len(set(labels)) == len(names)
    assert max(map(len, labels)) <= 16


def test_ids_stay_text_in_the_csv(ada, client_for):
    study = examples.study(ada, deer(3).replace("Bracken", "=cmd()"), "deer.csv")

    rows = list(csv.DictReader(client_for(ada).get(f"/api/v1/studies/{study.pk}/pairs.csv").text.splitlines()))

    assert (len(rows), rows[0]["a"], rows[0]["verdict"]) == (15, "'=cmd()", "too_little_data")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"time,lat,lon\n2025-01-01T10:00:00Z,50,8\n", "needs a column such as id"),
        (b"id,time,lat,lon\nrex,2025-01-01T10:00:00Z,50,8\n", "two or more individuals"),
        (bytes(range(256)), ""),
    ],
)
def test_an_unusable_file_fails_with_its_cause(content, cause, upload):
    study = upload(content).json()

    assert study["state"] == "failed"
    assert study["message"]
    assert cause in study["message"]


@pytest.mark.parametrize(
    "limit", ["MOST_POINTS", "MOST_INDIVIDUALS", "MOST_DAYS", "MOST_MOMENTS", "MOST_SHUFFLED_MOMENTS"]
)
def test_a_study_past_a_limit_is_told_which(limit, upload, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)

    assert "more than 2 " in upload(deer(3).encode(), null_model="shuffle").json()["message"]


def test_an_upload_is_refused_for_bad_options_its_size_or_no_consent(upload, ada, monkeypatch):
    for options in ({"within_m": 0}, {"every_minutes": 99_999}, {"null_model": "other"}):
        assert upload(b"id", **options).status_code == 400
    monkeypatch.setattr(limits, "MOST_MEGABYTES", 0)
    assert upload(bytes(100_000)).status_code == 413
    set_consent(ada, False)
    assert upload(b"id").status_code == 403


def test_a_study_is_its_owners_alone_and_its_file_goes_with_the_account(ada, stranger, admin, client_for, worker):
    study = examples.study(ada, deer(3), "deer.csv")
    for path in (f"/studies/{study.pk}/", f"/api/v1/studies/{study.pk}/", f"/api/v1/studies/{study.pk}/pairs.csv"):
        assert [client_for(person).get(path).status_code for person in (ada, stranger, admin)] == [200, 404, 404]
    assert default_storage.exists(study.file.name)

    with worker():
        delete_account(ada)

    assert not default_storage.exists(study.file.name)
