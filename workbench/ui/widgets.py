"""Small widgets that every tab shares."""

import html
from collections.abc import Mapping
from typing import TypeVar

import qtawesome
from PyQt5.QtCore import QSize, Qt, pyqtSignal, pyqtSlot
from PyQt5.QtGui import QKeySequence, QMouseEvent
from PyQt5.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QShortcut,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from dsp.settings import Setting
from workbench.ui import theme

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None


def label(text: str = "", role: str = "", tooltip: str = "") -> QLabel:
    """A label that never takes its text for markup. Roles: muted, warning, heading, figure."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setToolTip(tooltip)
    return made


def plain_tooltip(text: str) -> str:
    """For a tooltip that holds a file's or a port's name."""
    return f"<qt>{html.escape(text)}</qt>"


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    """Side by side; None stretches."""
    return _fill(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing, margin)


def _fill(box: Box, parts: tuple[Part, ...], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QWidget):
            box.addWidget(part)
        else:
            box.addLayout(part)
    return box


def card(layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    frame.setLayout(layout)
    return frame


def button(text: str, tooltip: str, primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tooltip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys where they were
    made.setProperty("role", "primary" if primary else "")
    return made


def give_key(button: QAbstractButton, keys: str, repeats: bool = False) -> None:
    """The key clicks the button while it is in sight. Qt's own way waits 100 ms, and loses quick presses."""
    shortcut = QShortcut(QKeySequence(keys), button)
    shortcut.setAutoRepeat(repeats)
    shortcut.activated.connect(button.click)


def combo(tooltip: str) -> QComboBox:
    made = QComboBox()
    made.setToolTip(tooltip)
    made.setItemDelegate(QStyledItemDelegate(made))  # Qt's own ignores the theme
    return made


class IconButton(QToolButton):
    """`icon` is a qtawesome name; keep to the "mdi6." set."""

    def __init__(self, icon: str, tooltip: str, text: str = "", primary: bool = False) -> None:
        super().__init__()
        self._primary = primary
        self.setToolTip(tooltip)
        self.setAccessibleName(text or tooltip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setProperty("role", "primary" if primary else "")
        self.setIconSize(QSize(20, 20))
        if text:
            self.setText(text)
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.set_icon(icon)
        theme.signals.changed.connect(self._recolor)

    def set_icon(self, icon: str) -> None:
        self._icon = icon
        self._recolor()

    @pyqtSlot()
    def _recolor(self) -> None:
        colors = theme.colors()
        color = colors.on_accent if self._primary else colors.text
        self.setIcon(qtawesome.icon(self._icon, color=color, color_disabled=colors.muted))


class PopupButton(IconButton):
    """Opens a small panel of controls, which closes on Escape or a click elsewhere."""

    def __init__(self, icon: str, tooltip: str, text: str, layout: QLayout) -> None:
        super().__init__(icon, tooltip, text)
        self.panel = QFrame(self, Qt.WindowType.Popup)
        self.panel.setProperty("role", "popup")
        self.panel.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.panel.setLayout(layout)
        self.panel.setMinimumWidth(44 * self.fontMetrics().averageCharWidth())
        self.clicked.connect(self._open)

    def _open(self) -> None:
        self.panel.adjustSize()
        place, window = self.mapToGlobal(self.rect().topLeft()), self.window()
        assert window is not None
        room = window.geometry()
        above = place.y() - self.panel.height() - 4
        x = min(place.x(), room.right() - self.panel.width() - 4)
        self.panel.move(x, above if above > room.top() else place.y() + self.height() + 4)
        self.panel.show()
        self.panel.focusNextChild()


class Switch(QFrame):
    """A row of buttons of which one is down. `options` maps each value to its (text, tooltip)."""

    chosen = pyqtSignal(str)
    """By the user or by `choose`; not by `show_value`."""

    def __init__(self, name: str, options: Mapping[str, tuple[str, str]]) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setProperty("role", "switch")
        self.buttons = {value: button(*texts) for value, texts in options.items()}
        self._group = QButtonGroup(self)
        for value, each in self.buttons.items():
            each.setCheckable(True)
            each.clicked.connect(lambda _, value=value: self.chosen.emit(value))
            each.toggled.connect(self._lead_tab_to_chosen)
            self._group.addButton(each)
        self.setLayout(row(*self.buttons.values(), spacing=0, margin=2))
        self.show_value(next(iter(options)))

    def value(self) -> str:
        return next(value for value, each in self.buttons.items() if each.isChecked())

    def show_value(self, value: str | None) -> None:
        """None lifts every button."""
        self._group.setExclusive(False)
        for name, each in self.buttons.items():
            each.setChecked(name == value)
        self._group.setExclusive(True)

    def choose(self, value: str) -> None:
        self.buttons[value].click()

    def _lead_tab_to_chosen(self) -> None:
        """Qt would enter at the first button, from which an arrow key chooses the wrong neighbour."""
        if any(each.isChecked() for each in self.buttons.values()):
            for each in self.buttons.values():
                each.setFocusPolicy(Qt.FocusPolicy.TabFocus if each.isChecked() else Qt.FocusPolicy.NoFocus)


class Slider(QSlider):
    """Horizontal. A click puts the handle under the pointer, where Qt would move it a step that way."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.actionTriggered.connect(self._round)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event is not None and event.button() == Qt.MouseButton.LeftButton:
            option, style = QStyleOptionSlider(), self.style()
            assert style is not None
            self.initStyleOption(option)
            handle = style.subControlRect(
                QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, self
            )
            if not handle.left() <= event.x() <= handle.right():
                along, room = event.x() - handle.width() // 2, self.width() - handle.width()
                self.setSliderPosition(
                    style.sliderValueFromPosition(self.minimum(), self.maximum(), along, room)
                )
        super().mousePressEvent(event)

    def _round(self, action: int) -> None:
        """With more values than pixels, the pointer picks round ones. The keys still reach them all."""
        crowded = self.maximum() - self.minimum() > 2 * self.width()
        if crowded and action == QSlider.SliderMove and self.sliderPosition() < self.maximum():
            self.setSliderPosition(round(self.sliderPosition(), -1))


class SettingSlider(QWidget):
    """Name, slider and value in a row. The QSlider, `.slider`, is named after the setting."""

    moved = pyqtSignal(float)
    """By the user or through `.slider`; not by `show_value`."""

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting = setting
        self._showing = False
        self.slider = Slider()
        self.slider.setObjectName(setting.name)
        self.slider.setAccessibleName(setting.label)
        self.slider.setRange(round(setting.low / setting.step), round(setting.high / setting.step))
        self.slider.setPageStep(max(1, (self.slider.maximum() - self.slider.minimum()) // 15))
        self.slider.valueChanged.connect(self._slid)
        self.name, self._number = label(setting.label, "muted"), label(role="heading")
        self._number.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7))
        for each in (self, self.slider):
            each.setToolTip(setting.help)
        self.setLayout(row(self.name, self.slider, self._number, spacing=10))
        self.show_value(setting.default)

    def value(self) -> float:
        return self.setting.check(round(self.slider.value() * self.setting.step, 6))

    def show_value(self, value: float) -> None:
        self._showing = True
        self.slider.setValue(round(value / self.setting.step))
        self._showing = False
        self._number.setText(f"{value:g}")

    def _slid(self) -> None:
        if not self._showing:
            self._number.setText(f"{self.value():g}")
            self.moved.emit(self.value())


class Banner(QFrame):
    """A message that stays until it is dismissed or cleared. Hidden while it has none."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._label = label()
        self._label.setWordWrap(True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = IconButton("mdi6.close", "Dismiss this message")
        dismiss.clicked.connect(self.hide)
        layout = row(self._label, dismiss)
        layout.setContentsMargins(12, 2, 2, 2)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self._label.text()

    def say(self, text: str) -> None:
        self._label.setText(text)
        self.setVisible(bool(text))
