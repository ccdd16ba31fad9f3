import pytest
from PyQt5.QtCore import Qt

from dsp.methods import METHODS, make_settings
from dsp.scores import snr_db
from tests.workbench.conftest import PATIENCE_MS, settle
from workbench.files.clip import resampled_clip
from workbench.lab.snapshots import Snapshot, of_peer
from workbench.sweep import model


@pytest.fixture
def pane(window, monkeypatch):
    monkeypatch.setattr(model, "available_scores", lambda: ("mse", "snr_db", "segsnr_db", "stoi"))
    window.speech.timeline.select((1, 2))
    return window.speech_tab.open_pane("sweeps")


def finished(qtbot, pane):
    """The SNR chart's places, once all is measured and drawn."""
    qtbot.waitUntil(lambda: pane.model.progress is None and pane.stop.isHidden(), timeout=PATIENCE_MS)
    pane.charts["snr_db"].repaint()
    return pane.charts["snr_db"].places


def click(qtbot, pane, item):
    qtbot.mouseClick(pane.charts["snr_db"], Qt.LeftButton, pos=finished(qtbot, pane)[item].toPoint())


def test_a_click_or_the_keys_set_the_sliders_and_play(qtbot, window, pane, speech):
    pane.views.choose("map")
    assert len(finished(qtbot, pane)) == 16 * 8
    chosen = make_settings("lpc", bits=7, alpha=1.5)
    click(qtbot, pane, chosen)
    assert window.speech.settings == chosen and window.speech.timeline.playing
    assert pane.model.progress is None
    heard = window.speech.rendering.read(8000, 16000)
    assert pane.model.results.points[chosen]["snr_db"] == pytest.approx(
        snr_db(speech[8000:16000], heard), abs=0.5
    )

    for key in (Qt.Key_Left, Qt.Key_Up, Qt.Key_Return):
        qtbot.keyClick(pane, key)
    assert window.speech.settings == make_settings("lpc", bits=6, alpha=2)
    assert "r = 6, alpha = 2" in pane.readout.text()


def test_every_method_and_pinned_version_is_on_the_rate_curves(qtbot, window, pane, speech):
    opus = pane.model.snapshots.add(of_peer(speech, 8000, "opus", 8))
    wide = pane.model.snapshots.add(Snapshot("copy", None, resampled_clip(window.speech.clip, 16000)))
    window.speech.choose("vocoder")
    settle(qtbot, window)
    places = finished(qtbot, pane)
    assert pane.views.value() == "rates" and not pane.views.buttons["map"].isEnabled()
    assert {item.method for item in places.keys() - {opus, wide}} == set(METHODS)
    assert pane.model.pins[opus]["kbps"] == opus.kbps and pane.model.pins[wide]["stoi"] > 0.99
    click(qtbot, pane, opus)
    assert window.speech.auditioned is opus.track

    narrow = make_settings("compact", 8000, kbps=16)
    pane.model.play(narrow)
    settle(qtbot, window)
    assert narrow in places and window.speech.settings == narrow and window.speech.auditioned is None
    window.speech.choose(kbps=20)
    settle(qtbot, window)
    assert window.speech.settings.rate == 16000 and window.preferences.get("speech.rate", "") == "auto"


def test_a_sweep_can_be_stopped_and_resumed_and_rests_while_closed(qtbot, window, pane):
    pane.model.stop()
    qtbot.waitUntil(pane.resume.isVisible)
    assert len(pane.model.results.points) < 80
    pane.resume.click()
    assert len(finished(qtbot, pane)) == 80

    window.speech_tab.panes["sweeps"].button.setChecked(False)
    window.speech.choose(order=12)
    assert pane.model.progress is None
    window.speech_tab.open_pane("sweeps")
    assert {trial.order for trial in finished(qtbot, pane)} == {12}


def test_a_region_that_no_longer_repeats_is_not_what_is_measured(window, pane):
    window.speech.timeline.set_looping(False)
    assert (pane.model.excerpt.start, pane.model.excerpt.stop) == (0, window.speech.clip.length)
