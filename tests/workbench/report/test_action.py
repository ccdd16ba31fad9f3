from tests.workbench.conftest import PATIENCE_MS
from workbench.report import action


def test_the_menu_item_saves_a_report(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(action, "ask_where_to_save", lambda *arguments: tmp_path / arguments[-1])
    (item,) = [each for each in window.menus.file.actions() if "PDF" in each.text()]
    item.trigger()
    qtbot.waitUntil(lambda: not window.speech_tab.saver.unfinished, timeout=PATIENCE_MS)
    assert "Saved speech-report.pdf" in window.speech_tab.saver.title.text()
    assert (tmp_path / "speech-report.pdf").read_bytes().startswith(b"%PDF")
