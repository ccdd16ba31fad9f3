import subprocess
import sys

from tests.workbench.conftest import PATIENCE_MS, settle
from workbench.report import action


def test_the_menu_item_saves_a_report(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(action, "ask_where_to_save", lambda *arguments: tmp_path / arguments[-1])
    (item,) = [each for each in window.menus.file.actions() if "PDF" in each.text()]
    item.trigger()
    qtbot.waitUntil(lambda: not window.speech_tab.saver.unfinished, timeout=PATIENCE_MS)
    assert "Saved speech-report.pdf" in window.speech_tab.saver.title.text()
    assert (tmp_path / "speech-report.pdf").read_bytes().startswith(b"%PDF")


def test_the_report_does_not_take_on_the_sample_rate_of_another_method(qtbot, window, tmp_path):
    window.speech.choose("compact", kbps=16, bits=3, alpha=2)
    settle(qtbot, window)
    assert window.speech.clip.rate == 16000
    action.save_report(window.speech_tab, tmp_path / "lab.pdf")
    qtbot.waitUntil(lambda: not window.speech_tab.saver.unfinished, timeout=PATIENCE_MS)
    from_window = (tmp_path / "lab.pdf").read_bytes()
    arguments = ["report", window.speech.clip.path, "--out", tmp_path / "lab.pdf"]
    subprocess.run([sys.executable, "-m", "workbench", *arguments], check=True)
    assert (tmp_path / "lab.pdf").read_bytes() == from_window
