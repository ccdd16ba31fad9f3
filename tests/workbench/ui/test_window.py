import sys
import threading

import pytest
from PyQt5.QtCore import QMimeData, QPointF, QSize, Qt, QTimer, QUrl
from PyQt5.QtGui import QDropEvent, QScreen
from PyQt5.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QSlider,
)

from tests.workbench.conftest import settle
from workbench.files.wav import write_wav
from workbench.speech.model import SAMPLE
from workbench.ui.faults import FaultReporter


@pytest.fixture
def recording(tmp_path, speech):
    write_wav(tmp_path / "R&B take.wav", [speech[:9000]], 8000)
    return tmp_path / "R&B take.wav"


def test_a_dropped_file_opens_and_can_be_found_again_under_recent(window, qtbot, recording):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(recording))])
    window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))
    qtbot.waitUntil(lambda: window.speech.clip.path == recording)
    window.open(SAMPLE)
    settle(qtbot, window)
    window.menus.recent.aboutToShow.emit()
    entry = window.menus.recent.actions()[0]
    assert entry.text().endswith("R&&B take.wav")
    entry.trigger()
    qtbot.waitUntil(lambda: window.speech.clip.path == recording)


def test_the_dialogs_open_and_save(window, qtbot, recording):
    def answer(text):
        def type_in():
            dialog = QApplication.activeModalWidget()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(text)
            dialog.accept()

        QTimer.singleShot(0, type_in)

    answer(str(recording))
    window.menus.ask_and_open()
    qtbot.waitUntil(lambda: window.speech.clip.path == recording)
    answer("coded")
    window.speech_tab.saver.ask_and_save(".lpcw")
    qtbot.waitUntil(recording.with_name("coded.lpcw").exists)


def test_every_control_has_a_tooltip_and_takes_the_keyboard(window):
    for key in window.speech_tab.panes:
        window.speech_tab.open_pane(key)
    assert window.jam_tab is not None
    controls = window.centralWidget().findChildren((QAbstractButton, QSlider, QComboBox, QAbstractSpinBox))
    ours = [
        it for it in controls if not it.parent().inherits("QTabBar") and not it.inherits("QTableCornerButton")
    ]
    assert len(ours) > 50
    assert [it for it in ours if not it.toolTip()] == []
    # In a group of exclusive buttons, Qt gives Tab to one and the arrow keys reach the others.
    grouped = [it for it in ours if isinstance(it, QAbstractButton) and it.group()]
    assert [it for it in ours if not it.focusPolicy() & Qt.TabFocus and it not in grouped] == []


def test_size_tab_and_panes_are_remembered(make_window):
    window = make_window()
    window.resize(1300, 740)
    window.speech_tab.open_pane("block")
    window.tabs.setCurrentIndex(1)
    window.close()
    again = make_window()
    assert (again.width(), again.height(), again.tabs.currentIndex()) == (1300, 740, 1)
    assert again.speech_tab.panes["block"].button.isChecked()


@pytest.mark.parametrize(
    "content",
    [
        b"\xff\x00 not json",
        b"[1, 2]",
        b'{"speech.bits": 99, "speech.alpha": NaN, "speech.order": 2.5, "speech.method": "mp3",'
        b' "speech.rate": 7,'
        b' "speech.panes": [1, "?"], "recent": 5, "window.geometry": "\\ud800", "sound.volume": 1e9}',
    ],
)
def test_damaged_settings_fall_back_to_defaults(make_window, home, content):
    (home / "settings.json").write_bytes(content)
    window = make_window()
    settings = window.speech.settings
    assert (settings.method, settings.bits, settings.alpha, settings.order, settings.rate) == (
        "lpc",
        4,
        3,
        10,
        8000,
    )
    assert window.engine.volume == 1


@pytest.mark.qt_no_exception_capture
def test_a_fault_is_shown_once_and_logged_and_the_window_lives_on(window, qtbot, home, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    FaultReporter(window)
    for _ in range(2):
        QTimer.singleShot(0, lambda: 1 / 0)
    qtbot.waitUntil(lambda: (home / "workbench.log").read_text().count("ZeroDivisionError") == 2)
    window.speech.choose(bits=9)
    settle(qtbot, window)
    [dialog] = window.findChildren(QMessageBox)
    assert "division by zero" in dialog.text()
    assert window.speech.settings.bits == 9


def test_settings_that_cannot_be_kept_are_mentioned_once(window, home):
    (home / "blocked").touch()
    window.preferences.path = home / "blocked" / "settings.json"
    told = []
    for bits in (5, 6):
        window.banner.hide()
        window.speech.choose(bits=bits)
        window._poll()
        told.append("will not be remembered" in window.banner.text())
    assert told == [True, False]


def test_it_fits_a_1080_line_screen_at_200_percent_and_scrolls_to_a_pane(make_window, qtbot, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(960, 540))
    window = make_window()
    pane = window.speech_tab.open_pane("block")
    qtbot.waitUntil(lambda: pane.visibleRegion().boundingRect() == pane.rect())
    assert window.width() <= 960 and window.height() <= 540


def test_the_jam_tab_does_not_offer_to_save_speech(window):
    (save,) = [it for it in window.menus.file.actions() if "WAV" in it.text()]
    window.tabs.setCurrentIndex(1)
    assert not save.isEnabled()
    window.tabs.setCurrentIndex(0)
    assert save.isEnabled()
