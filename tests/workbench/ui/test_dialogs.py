from workbench.preferences import Preferences
from workbench.ui import dialogs


def test_a_name_with_a_dot_gets_the_ending_and_replaces_nothing_unasked(qapp, tmp_path, monkeypatch):
    typed = ["alpha 2.5", "A.LPCW", "old.1", None]
    monkeypatch.setattr(dialogs, "_ask", lambda *_: (name := typed.pop(0)) and tmp_path / name)
    (tmp_path / "old.1.lpcw").touch()
    answers = [dialogs.ask_where_to_save(None, Preferences(), "", "a.lpcw") for _ in range(3)]
    assert answers == [tmp_path / "alpha 2.5.lpcw", tmp_path / "A.LPCW", None]
