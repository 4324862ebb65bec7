import socket
import threading

from launcher.address import Address


def test_a_port_that_is_about_to_be_let_go_is_waited_for(monkeypatch):
    dying = socket.create_server(("127.0.0.1", 0))
    monkeypatch.setenv("SOJOURN_PORT", str(dying.getsockname()[1]))
    threading.Timer(0.2, dying.close).start()

    Address.from_environment().require_free()

    assert dying.fileno() == -1
