"""The only code that calls RtMidi. It runs as a script, one process to a port or a MIDI system.

RtMidi opens and closes ports while holding the GIL, and waits for callbacks that need the GIL; JACK's
real-time thread would wait on our painting; both ALSA and JACK print their troubles. In a process of
its own none of that can stall the window. Each process ends when its standard input closes.

    API        prints a JSON line on each change: {"ports": [...]} or {"problem": "..."}
    API PORT   prints an empty line, or why the port will not open; then the port's raw bytes
"""

import json
import os
import sys
import threading
import time
from typing import Any

import rtmidi

CLIENT_NAME = "LPC and MIDI Workbench"
POLL_SECONDS = 0.1
RETRY_SECONDS = 1.0


def _send(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _set_on_read(descriptor: int, event: threading.Event) -> None:
    def wait() -> None:
        os.read(descriptor, 1)
        event.set()

    threading.Thread(target=wait, daemon=True).start()


def _connect(api: int, done: threading.Event) -> Any:
    told = False
    while not done.is_set():
        try:
            return rtmidi.MidiIn(api, f"{CLIENT_NAME} watcher")
        except rtmidi.RtMidiError as error:
            if not told:
                _send(json.dumps({"problem": str(error)}).encode() + b"\n")
            told = True
            done.wait(RETRY_SECONDS)
    return None


def watch(api: int, done: threading.Event) -> None:
    client = _connect(api, done)
    if client is None:
        return
    # A client whose JACK server has died goes on listing the old ports. Its only sign is a complaint on
    # standard error, so end at any complaint: the parent starts a fresh process, which sees the truth.
    complaints, standard_error = os.pipe()
    os.dup2(standard_error, 2)
    _set_on_read(complaints, done)
    known = None
    while not done.is_set():
        if (ports := client.get_ports()) != known:
            known = ports
            _send(json.dumps({"ports": ports}).encode() + b"\n")
        done.wait(POLL_SECONDS)
    client.delete()


def forward(api: int, port: str, done: threading.Event) -> None:
    announced = threading.Event()

    def on_message(event: tuple[list[int], float], _: None) -> None:
        announced.wait()
        _send(bytes(event[0]))

    try:
        client = rtmidi.MidiIn(api, CLIENT_NAME)
        client.set_callback(on_message)
        client.ignore_types(sysex=False, timing=True, active_sense=True)
        client.open_port(client.get_ports().index(port), "in")
    except (rtmidi.RtMidiError, ValueError) as error:
        _send(" ".join(str(error).split()).encode() + b"\n")
        return
    _send(b"\n")
    announced.set()
    done.wait()
    client.cancel_callback()
    time.sleep(0.005)  # lets a callback that is waiting for the GIL finish
    client.delete()


if __name__ == "__main__":
    finished = threading.Event()
    _set_on_read(sys.stdin.fileno(), finished)
    if len(sys.argv) == 2:
        watch(int(sys.argv[1]), finished)
    else:
        forward(int(sys.argv[1]), sys.argv[2], finished)
