"""Ports, the serial bridge, the channel filter, and the monitor of raw messages."""

from functools import partial

from PyQt5.QtCore import QTimer
from PyQt5.QtGui import QFontDatabase, QHideEvent, QIntValidator, QShowEvent
from PyQt5.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from midi.notes import DRUM_CHANNEL
from midi.recorder import Entry
from midi.sources.link import State
from midi.sources.serial_link import BAUD_RATES, MAX_BAUD, serial_ports
from workbench.jam.inputs import CHANNELS
from workbench.jam.model import LOG_LENGTH, JamModel
from workbench.jam.options import Options
from workbench.ui.threads import in_thread, when_done
from workbench.ui.widgets import button, column, combo, label, plain_tooltip, row

_SERIAL_STATES = {
    State.OPEN: "Listening. An Uno is silent for its first two seconds.",
    State.NOISY: "Noise, not MIDI. Try another baud rate.",
    State.LOST: "Unplugged. Waiting for it.",
    State.FAILED: "Cannot open it yet. Still trying.",
}
_MONITOR_MS = 100
_LINES_A_TICK = 60  # more than the pane shows; a flood is thinned here, never in the recording
_SCAN_MS = 1500


class SourcesPane(QWidget):
    def __init__(self, model: JamModel) -> None:
        super().__init__()
        self._inputs = model.inputs
        self.ports: dict[str, QCheckBox] = {}
        self._port_list = column(spacing=4)
        self._no_ports, self._serial_state = label(role="muted"), label(role="muted")
        self.path = _typed_choice("The serial port: choose one, or type its path")
        self.path.setCurrentText(self._inputs.serial.name if self._inputs.serial else "")
        self.baud = _typed_choice("Baud rate: 115200 for the bridge sketch, 31250 for plain MIDI", BAUD_RATES)
        self.baud.setValidator(QIntValidator(1, MAX_BAUD, self))
        self.baud.setCurrentText(str(self._inputs.baud))
        self.connect_serial = button("", "Start or stop listening to this serial port")
        self.channels = [self._channel_button(channel) for channel in CHANNELS]
        self.monitor = Monitor(model)
        self._scan = QTimer(self, interval=_SCAN_MS, timeout=self._find_serial_ports)  # type: ignore[call-arg]
        self._lay_out()
        self.connect_serial.clicked.connect(lambda: self._use_serial(not self._inputs.serial))
        self.path.textActivated.connect(lambda: self._use_serial(True))
        self.baud.textActivated.connect(lambda: self._use_serial(bool(self._inputs.serial)))
        if typed := self.path.lineEdit():
            typed.setPlaceholderText("/dev/ttyACM0 or COM3")
            typed.returnPressed.connect(lambda: self._use_serial(True))
        self.refresh()

    def refresh(self) -> None:
        ports, serial = self._inputs.ports, self._inputs.serial
        if ports.names != tuple(self.ports):
            for box in self.ports.values():
                box.hide()
                box.deleteLater()
            self.ports = {name: self._port_box(name) for name in ports.names}
        self._no_ports.setText(ports.problem or "None. A keyboard is picked up when it is plugged in.")
        self._no_ports.setVisible(not ports.names)
        status = self._inputs.statuses.get(serial.name) if serial else None
        self._serial_state.setText(_SERIAL_STATES[status.state] if status else "")
        self._serial_state.setVisible(bool(status))
        self.connect_serial.setText("Disconnect" if serial else "Connect")

    def showEvent(self, event: QShowEvent | None) -> None:
        self._find_serial_ports()
        self._scan.start()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._scan.stop()

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setSpacing(3)
        for channel, each in enumerate(self.channels):
            grid.addWidget(each, *divmod(channel, 8))
        for note in (self._no_ports, self._serial_state):
            note.setWordWrap(True)
        sections = {
            "MIDI ports": (self._port_list, self._no_ports),
            "Arduino or serial": (self.path, row(self.baud, self.connect_serial), self._serial_state),
            "Channels": (grid,),
            "Monitor": (self.monitor,),
        }
        parts = [column(label(title, "heading"), *items, spacing=6) for title, items in sections.items()]
        layout = column(*parts, spacing=14)
        layout.setStretch(len(parts) - 1, 1)
        self.setLayout(layout)

    def _port_box(self, name: str) -> QCheckBox:
        box = QCheckBox(name.replace("&", "&&"))
        box.setToolTip(plain_tooltip(f"Listen to {name}"))
        box.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        box.setChecked(self._inputs.wants_port(name))
        box.toggled.connect(partial(self._inputs.use_port, name))
        self._port_list.addWidget(box)
        return box

    def _channel_button(self, channel: int) -> QPushButton:
        drums = ": drums, never part of a chord" if channel == DRUM_CHANNEL else ""
        made = button(str(channel + 1), f"Take in channel {channel + 1}{drums}")
        made.setStyleSheet("padding: 3px 0")
        made.setMinimumWidth(24)
        made.setCheckable(True)
        made.setChecked(channel not in self._inputs.muted_channels)
        made.toggled.connect(lambda: self._inputs.mute_channels(self._inputs.muted_channels ^ {channel}))
        return made

    def _use_serial(self, wanted: bool) -> None:
        digits = "".join(filter(str.isdecimal, self.baud.currentText()))
        baud = min(int(digits or 0), MAX_BAUD) or self._inputs.baud
        self.baud.setCurrentText(str(baud))
        self._inputs.use_serial(self.path.currentText().strip() if wanted else "", baud)
        self.refresh()
        if wanted and not self._inputs.serial:
            self.path.setFocus()

    def _find_serial_ports(self) -> None:
        when_done(self, in_thread(serial_ports), self._offer, self._serial_state.setText)

    def _offer(self, found: dict[str, str]) -> None:
        if list(found) != [self.path.itemText(index) for index in range(self.path.count())]:
            typed = self.path.currentText()
            self.path.clear()
            self.path.addItems(found)
            # A port with a description is a USB device, and the likely one.
            self.path.setCurrentText(typed or next((path for path, text in found.items() if text), ""))


class Monitor(QPlainTextEdit):
    """The latest raw messages. It costs nothing while it is hidden."""

    def __init__(self, model: JamModel) -> None:
        super().__init__()
        self._model = model
        self._last: Entry | None = None
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setLineWrapMode(QPlainTextEdit.NoWrap)
        self.setMaximumBlockCount(LOG_LENGTH)
        self.setMinimumHeight(40)
        font = QFontDatabase.systemFont(QFontDatabase.FixedFont)
        font.setPointSize(8)
        self.setFont(font)
        self.setToolTip(
            "Bytes, channel, meaning and source of each message. Clock and active sensing are left out."
        )
        self.setPlaceholderText("Messages appear here.")
        self._timer = QTimer(self, interval=_MONITOR_MS, timeout=self._catch_up)  # type: ignore[call-arg]

    def showEvent(self, event: QShowEvent | None) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._timer.stop()

    def _catch_up(self) -> None:
        entries = list(self._model.log)
        if not entries or entries[-1] is self._last:
            return
        first = next((index + 1 for index, entry in enumerate(entries) if entry is self._last), 0)
        self._last = entries[-1]
        lines = [describe_entry(entry, self._model.options) for entry in entries[first:][-_LINES_A_TICK:]]
        self.appendPlainText("\n".join(["…"] * (len(entries) - first > _LINES_A_TICK) + lines))
        if not self.underMouse() and (bar := self.verticalScrollBar()):  # whoever points at it is reading
            bar.setValue(bar.maximum())


def describe_entry(entry: Entry, options: Options) -> str:
    message = entry.message
    fields = {name: value for name, value in vars(message).items() if name not in ("type", "time", "channel")}
    if "note" in fields:
        fields["note"] = options.key_name(message.note)
    if "data" in fields:
        fields["data"] = f"{len(message.data)} bytes"
    channel = f"ch{message.channel + 1}" if hasattr(message, "channel") else ""
    kind = message.type.replace("control_change", "control").replace("_", " ")
    meaning = " ".join(map(str, (kind, *fields.values())))
    filtered = "" if entry.shown else " (filtered out)"
    return f"{message.bin()[:3].hex(' ').upper():<8} {channel:<4} {meaning:<16} {entry.source}{filtered}"


def _typed_choice(tooltip: str, items: tuple[int, ...] = ()) -> QComboBox:
    box = combo(tooltip)
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.NoInsert)
    box.setCompleter(None)
    box.addItems(map(str, items))
    box.setAccessibleName(tooltip.partition(":")[0])
    return box
