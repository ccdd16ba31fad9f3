import os
from contextlib import closing

import pytest

from midi.errors import MidiError
from midi.sources.link import State
from midi.sources.ports import Ports, port_names, stable_name
from tests import rigs
from tests.midi_rigs import Ear, Keyboard
from tests.rigs import wait_until


def test_a_port_keeps_its_name_in_another_socket():
    assert stable_name("P-45:P-45 MIDI 1 20:0") == stable_name("P-45:P-45 MIDI 1 24:0") == "P-45:P-45 MIDI 1"


def test_a_port_is_found_by_part_of_its_name(midi_server):
    ear = Ear()
    with Keyboard("Stage Piano") as keyboard, closing(Ports(ear, lambda name: False)) as ports:
        ports.open_only("piano")
        wait_until(lambda: ear.state is State.OPEN, "the port")
        sent = ["90 3C 64", "F0 7E 7F 09 01 F7", "B0 40 7F"]
        keyboard.send(*sent)
        wait_until(lambda: len(ear.messages) == 3, "the messages")
        assert [message.hex() for message in ear.messages] == sent


def test_no_midi_system_is_an_error_that_says_so_and_prints_nothing(monkeypatch, capfd):
    monkeypatch.setenv("MIDO_BACKEND", "mido.backends.rtmidi/UNIX_JACK")
    monkeypatch.setenv("JACK_DEFAULT_SERVER", f"absent-{os.getpid()}")
    with pytest.raises(MidiError, match="No MIDI system"):
        port_names()
    assert capfd.readouterr() == ("", "")


def test_the_midi_system_may_die_and_return(midi_server, monkeypatch):
    ports = Ports(Ear(), lambda name: True)
    with closing(ports):
        with rigs.jack() as variables:
            monkeypatch.setenv("JACK_DEFAULT_SERVER", variables["JACK_DEFAULT_SERVER"])
            assert ports.start_and_list() == ()
        wait_until(lambda: ports.problem, "the loss")
        with rigs.jack() as variables:
            monkeypatch.setenv("JACK_DEFAULT_SERVER", variables["JACK_DEFAULT_SERVER"])
            wait_until(lambda: not ports.problem, "the recovery")
