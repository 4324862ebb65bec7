from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.mail import last_failure
from accounts.models import Device, Pause, Person
from accounts.silence import unexpectedly_silent_phones
from accounts.tasks import report_silent_phones


def hours_ago(hours):
    return timezone.now() - timedelta(hours=hours)


@pytest.fixture
def phone(ada):
    Person.objects.update(opted_in_at=hours_ago(5000), email_when_silent=True)
    return Device.objects.create(owner=ada, name="Ada's Pixel", token_digest="digest", last_report_at=hours_ago(30))


def test_the_banner_is_for_the_phones_owner_alone(phone, ada, admin, client_for):
    assert "Pixel” last reported" in client_for(ada).get("/settings/").text
    assert "Pixel" not in client_for(admin).get("/settings/").text


@pytest.mark.parametrize(
    "make_expected",
    [
        pytest.param(lambda ada: Device.objects.update(last_report_at=hours_ago(23)), id="recent"),
        pytest.param(lambda ada: Device.objects.update(last_report_at=None), id="never used"),
        pytest.param(lambda ada: Device.objects.update(last_report_at=hours_ago(2000)), id="retired"),
        pytest.param(lambda ada: Device.objects.update(token_digest=None), id="revoked"),
        pytest.param(lambda ada: Person.objects.update(opted_in_at=None), id="opted out"),
        pytest.param(lambda ada: Person.objects.update(is_active=False), id="disabled"),
        pytest.param(lambda ada: Pause.objects.create(owner=ada, start=hours_ago(30)), id="paused"),
        pytest.param(lambda ada: Pause.objects.create(owner=ada, start=hours_ago(30), end=hours_ago(1)), id="resumed"),
    ],
)
def test_an_expected_silence_raises_no_alarm(phone, ada, make_expected):
    assert list(unexpectedly_silent_phones()) == [phone]
    make_expected(ada)
    assert not unexpectedly_silent_phones()


def test_each_silence_gets_one_mail(phone, adas_email, mailoutbox):
    report_silent_phones()
    report_silent_phones()
    (mail,) = mailoutbox
    assert mail.to == [adas_email.email]
    assert "Ada's Pixel" in mail.body

    Device.objects.update(last_report_at=hours_ago(25))
    report_silent_phones()
    assert len(mailoutbox) == 2


def test_no_mail_goes_unasked(phone, adas_email, mailoutbox):
    Person.objects.update(email_when_silent=False)
    report_silent_phones()
    assert mailoutbox == []


def test_a_mail_that_failed_is_tried_again(phone, adas_email, mailoutbox, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionRefusedError

    with monkeypatch.context() as mail_server_down:
        mail_server_down.setattr("django.core.mail.EmailMessage.send", refuse)
        report_silent_phones()
    assert last_failure() == "unreachable"
    report_silent_phones()

    assert (len(mailoutbox), last_failure()) == (1, None)
