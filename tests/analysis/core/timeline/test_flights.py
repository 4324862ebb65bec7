import pytest

from analysis.core.geo import distance_m
from analysis.geodata.airports import airports
from tests.analysis.core.grid import DRIVE, Track, minutes, modes, timeline_of

PARIS, LYON, MARSEILLE, PRAGUE = (48.8443, 2.3744), (45.7605, 4.8611), (43.3027, 5.3806), (50.08, 14.42)


def airport(code):
    return airports()[code].lat_deg, airports()[code].lon_deg


def flights(timeline):
    return [(trip.from_airport, trip.to_airport) for trip in timeline.trips if trip.mode == "flight"]


def silent_journey(origin, destination, hours):
    return timeline_of(Track(120, origin=origin).stay(60).silence(hours * 60, origin=destination).stay(30))


@pytest.mark.parametrize(
    ("origin", "destination", "hours"),
    [("ZRH", "LIS", 2.7), ("ZRH", "GVA", 0.9), ("AKL", "LAX", 12), ("LHR", "SYD", 26)],
)
def test_a_silence_between_two_airports_is_a_flight(origin, destination, hours):
    timeline = silent_journey(airport(origin), airport(destination), hours)
    (flight,) = timeline.trips
    assert flights(timeline) == [(origin, destination)]
    assert [visit.airport for visit in timeline.visits] == [origin, destination]
    assert minutes(flight) == pytest.approx((60, 60 + hours * 60), abs=3)
    assert flight.distance_m == pytest.approx(distance_m(*airport(origin), *airport(destination)), rel=0.001)
    assert (flight.start_zone, flight.end_zone) == (airports()[origin].zone, airports()[destination].zone)


def test_a_phone_that_is_off_from_door_to_door_still_shows_the_flight_and_no_wait():
    timeline = silent_journey(PRAGUE, (41.15, -8.61), 8)
    assert flights(timeline) == [("PRG", "OPO")]
    assert [visit.airport for visit in timeline.visits] == ["", ""]


@pytest.mark.parametrize(("origin", "destination", "hours"), [((41.387, 2.17), (51.55, -0.1), 7), (PRAGUE, PARIS, 6)])
def test_a_silence_that_no_car_could_cover_is_a_flight_from_any_door(origin, destination, hours):
    assert modes(silent_journey(origin, destination, hours)) == ["flight"]


@pytest.mark.parametrize(
    ("origin", "destination", "hours"),
    [
        pytest.param(PARIS, LYON, 2, id="fast train"),
        pytest.param(PARIS, MARSEILLE, 3.1, id="long fast train"),
        pytest.param(airport("ZRH"), airport("BSL"), 24, id="a day between nearby airports"),
        pytest.param(airport("ZRH"), airport("GVA"), 3, id="a drive between airports"),
        pytest.param(airport("ZRH"), airport("LIS"), 0.1, id="teleport"),
        pytest.param(airport("ZRH"), airport("LIS"), 24 * 9, id="nine days"),
    ],
)
def test_what_is_no_flight(origin, destination, hours):
    assert flights(silent_journey(origin, destination, hours)) == []


def test_a_logged_fast_train_is_rail():
    assert modes(timeline_of(Track(origin=airport("CDG")).stay(20).go(200_000, -350_000, 85).stay(20))) == ["rail"]


def test_a_phone_that_lags_on_a_fast_train_and_catches_up_has_not_flown():
    track = Track(120).go(0, -100_000, 80).silence(5, 0, -145_000).go(0, -300_000, 80)
    assert modes(timeline_of(track)) == ["rail"]


def test_a_logged_flight_runs_from_take_off_to_landing_and_a_stalled_receiver_is_no_visit():
    track = Track(20, origin=airport("CDG")).stay(40).go(0, -10_000, 70).go(0, -200_000, 230)
    track.stay(12).silence(0, 0, -370_000).go(-85_000, -590_000, 230).silence(2, origin=airport("TLS")).stay(20)
    timeline = timeline_of(track)
    assert [visit.airport for visit in timeline.visits] == ["CDG", "TLS"]
    assert (modes(timeline), flights(timeline)) == (["flight"], [("CDG", "TLS")])


@pytest.mark.parametrize("layover_min", [2, 90])
def test_a_change_of_planes_makes_two_flights(layover_min):
    track = Track(120, origin=airport("ZRH")).stay(60).silence(120, origin=airport("AMS")).stay(layover_min)
    timeline = timeline_of(track.silence(480, origin=airport("JFK")).stay(30))
    assert flights(timeline) == [("ZRH", "AMS"), ("AMS", "JFK")]


def test_the_drive_to_the_airport_is_its_own_trip_and_home_is_no_wait():
    track = Track(60, origin=airport("ZRH")).silence(0, 18_000).stay(60).go(0, 0, DRIVE).stay(90)
    timeline = timeline_of(track.silence(160, origin=airport("LIS")).go(0, -9000, DRIVE).stay(60))
    assert modes(timeline) == ["drive", "flight", "drive"]
    assert [visit.airport for visit in timeline.visits] == ["", "ZRH", ""]


def test_a_visit_to_an_airport_with_no_flight_is_an_ordinary_visit():
    (visit,) = timeline_of(Track(origin=airport("ZRH")).stay(60)).visits
    assert visit.airport == ""
