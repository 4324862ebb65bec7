"""What people and admins are told when a stand-in mail server, on loopback, does not take a mail."""

import socketserver
import threading

import pytest
from django.urls import reverse

from accounts import mail
from tests.conftest import PASSWORD

NOT_SENT = "The e-mail was not sent"


class Conversation(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(self.server.greeting + b" hello\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.taken.append(b"".join(iter(self.rfile.readline, b".\r\n")))
            self.wfile.write((self.server.verdict if line.upper().startswith(b"RCPT") else b"250") + b" so\r\n")


@pytest.fixture
def mail_server(settings, sends_email):
    with socketserver.TCPServer(("127.0.0.1", 0), Conversation) as server:
        server.greeting, server.verdict, server.taken = b"220", b"550", []
        settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": server.server_address[1]}}}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_refused_confirmation_is_reported_to_ada_and_the_admin_until_one_is_taken(
    mail_server, adas_browser, admin, client_for
):
    def press(button):
        return adas_browser.post(reverse("account_email"), {"email": "ada@example.org", button: ""}, follow=True).text

    def is_on_monitoring():
        return "The mail server refused it" in client_for(admin).get(reverse("monitoring")).text

    adas_browser.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    page = press("action_add")
    assert (NOT_SENT in page, "Confirmation email sent" in page, is_on_monitoring()) == (True, False, True)

    mail_server.verdict = b"250"
    page = press("action_send")
    assert (NOT_SENT in page, "Confirmation email sent" in page, is_on_monitoring()) == (False, True, False)
    assert len(mail_server.taken) == 1


@pytest.mark.parametrize(("greeting", "is_told"), [(b"220", False), (b"421", True)])
def test_a_failed_reset_reads_the_same_for_every_address(mail_server, adas_email, client, greeting, is_told):
    mail_server.greeting = greeting

    known, unknown = (
        client.post(reverse("account_reset_password"), {"email": email}, follow=True)
        for email in (adas_email.email, "x@example.org")
    )

    assert known.redirect_chain == unknown.redirect_chain
    assert (NOT_SENT in known.text, NOT_SENT in unknown.text) == (is_told, is_told)
    assert "We have sent" not in known.text
    assert mail.last_failure() == "refused"


def test_a_refused_notification_reaches_monitoring_and_the_change_stands(
    mail_server, adas_email, adas_browser, settings
):
    settings.ACCOUNT_EMAIL_NOTIFICATIONS, new = True, "a different long phrase"

    adas_browser.post(reverse("account_change_password"), {"oldpassword": PASSWORD, "password1": new, "password2": new})

    adas_email.user.refresh_from_db()
    assert (adas_email.user.check_password(new), mail.last_failure()) == (True, "refused")
