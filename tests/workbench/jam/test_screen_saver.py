"""On a real session bus, where the test answers as a desktop's screen saver does."""

import subprocess
import threading
from contextlib import suppress

import pytest
from jeepney import HeaderFields, MessageType, message_bus, new_method_return
from jeepney.io.blocking import open_dbus_connection

from tests import rigs
from tests.conftest import require
from tests.workbench.jam.conftest import strike
from workbench.jam import screen_saver


@pytest.fixture
def requests(monkeypatch, tmp_path):
    require("dbus-daemon")
    address, heard = f"unix:path={tmp_path}/bus", []
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)

    def answer(bus):
        with suppress(ConnectionError), bus:
            while message := bus.receive():
                if message.header.message_type == MessageType.method_call:
                    bus.send(new_method_return(message, "u", (7,)))
                    heard.append(message.header.fields[HeaderFields.member])

    command = ["dbus-daemon", "--session", "--print-address", f"--address={address}"]
    with rigs.running(command, stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        bus = open_dbus_connection()
        bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.ScreenSaver"))
        threading.Thread(target=answer, args=(bus,), daemon=True).start()
        yield heard


def test_the_screen_stays_on_while_notes_are_shown(qtbot, monkeypatch, requests, tab, jam):
    monkeypatch.setattr(screen_saver, "_ROUND_SECONDS", 0.1)
    qtbot.wait(200)
    assert requests == []
    strike(jam, 60)
    qtbot.waitUntil(lambda: requests[:2] == ["Inhibit", "UnInhibit"])
