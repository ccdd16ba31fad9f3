from collections.abc import Callable, Iterable

from workbench.errors import USER_ERRORS, describe


def devices() -> None:
    """List audio devices, MIDI ports and serial ports."""
    from midi.sources.ports import port_names
    from midi.sources.serial_link import serial_ports
    from workbench.audio.devices import device_names

    _section("Audio outputs", lambda: device_names("output"))
    _section("Audio inputs", lambda: device_names("input"))
    _section("MIDI ports", port_names)
    _section("Serial ports", lambda: [f"{path}  {text}".strip() for path, text in serial_ports().items()])


def _section(title: str, names: Callable[[], Iterable[str]]) -> None:
    """One kind that is missing says why, and does not hide the others."""
    try:
        lines = list(names()) or ["(none)"]
    except USER_ERRORS as error:
        lines = [f"(none) {describe(error)}"]
    print(f"{title}:", *lines, sep="\n  ")
