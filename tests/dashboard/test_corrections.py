from analysis.models import Correction


def test_only_the_owner_sees_and_undoes_a_correction(ada, stranger, client_for, transactional_db):
    made = client_for(ada).put("/api/v1/home/", {"lat": 47.1, "lon": 9.5, "from": "2026-03-01"}, format="json").json()
    undo = f"/corrections/{made['id']}/undo/"

    assert "Since 1 Mar 2026" in client_for(ada).get("/corrections/").text
    assert "No corrections" in client_for(stranger).get("/corrections/").text
    assert client_for(stranger).post(undo).status_code == 404
    assert client_for(ada).post(undo).status_code == 302
    assert not Correction.objects.exists()
