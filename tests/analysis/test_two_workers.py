import json
from itertools import groupby, pairwise

from accounts.models import Person
from analysis.models import Visit
from ingest.models import ChangedSpan
from jobs.models import Job
from simulation import THRIFTY
from tests.analysis.stored import send, simulated
from tests.conftest import make_person
from tests.workers import wait_until

PEOPLE = 50
# Each worker notes when it worked on whom, and takes no work until the other is ready too.
NOTING_TURNS = """
import json, os, pathlib, time
from celery import signals

@signals.worker_init.connect
def note_turns(**_):
    import django
    django.setup()
    from analysis.store import steps
    from analysis.warm_up import warm_up

    notes = pathlib.Path({notes!r})

    def noting(step):
        def run(owner_id, *arguments):
            start_s = time.time()
            step(owner_id, *arguments)
            with (notes / str(os.getpid())).open("a") as file:
                print(json.dumps([owner_id, start_s, time.time()]), file=file)
        return run

    def in_one_piece(owner_id):
        noting(lambda _: list(store_history(owner_id)))(owner_id)
        yield

    store_history = steps.store_history
    steps.apply_change, steps.store_history = noting(steps.apply_change), in_one_piece
    warm_up()
    (notes / str(os.getpid())).touch()
    while len(list(notes.iterdir())) < 2:
        time.sleep(0.01)
"""


def test_two_workers_share_fifty_people_and_never_work_on_one_at_once(worker, tmp_path, workers):
    workers.stop()  # Left for the workers, whose sweeps both find it.
    for number in range(PEOPLE):
        send(make_person(f"person{number}"), simulated(3, THRIFTY)[1])
    (notes := tmp_path / "turns").mkdir()
    noting = NOTING_TURNS.format(notes=str(notes))

    with worker(noting, pool="solo"), worker(noting, pool="solo"):
        wait_until(lambda: not ChangedSpan.objects.exists() and not Job.objects.exists(), every_s=0.1)

    by_worker = [[json.loads(line) for line in file.read_text().splitlines()] for file in notes.iterdir()]
    assert all(by_worker)
    for _, turns in groupby(sorted(by_worker[0] + by_worker[1]), key=lambda turn: turn[0]):
        assert all(earlier[2] <= later[1] for earlier, later in pairwise(turns))
    timelines = {
        tuple(Visit.objects.filter(owner=person).order_by("start").values_list("digest", "place__name"))
        for person in Person.objects.all()
    }
    assert len(timelines) == 1
    assert timelines.pop()
