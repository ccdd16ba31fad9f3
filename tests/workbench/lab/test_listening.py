import numpy as np
import pytest
from PyQt5.QtCore import Qt

import dsp
from dsp import scores
from tests import rigs
from tests.workbench.conftest import PATIENCE_MS, settle
from workbench.files.clip import Clip
from workbench.files.wav import write_wav
from workbench.speech.model import SAMPLE


@pytest.fixture
def pane(window):
    return window.speech_tab.open_pane("listening")


def added(qtbot, pane, count):
    qtbot.waitUntil(lambda: len(pane.snapshots.items) == count, timeout=PATIENCE_MS)
    return pane.snapshots.items[-1]


def samples_of(track):
    return track.read(0, track.length)


def click_row(qtbot, pane, row):
    view = pane.versions.list
    qtbot.mouseClick(view.viewport(), Qt.LeftButton, pos=view.visualItemRect(view.topLevelItem(row)).center())


def test_a_pinned_version_is_the_saved_file_and_outlives_the_sliders(qtbot, window, pane, speech):
    model = window.speech
    qtbot.keyClick(window, "P")
    snapshot, data = added(qtbot, pane, 1), dsp.encode(speech, 8000)
    model.choose(bits=7)
    settle(qtbot, window)
    assert snapshot.label == "lpc, r 4, alpha 3"
    assert snapshot.kbps == pytest.approx(len(data) * 64 / len(speech))
    assert np.array_equal(samples_of(snapshot.track), dsp.decode(data)[0])

    model.timeline.seek(2)
    click_row(qtbot, pane, 2)
    assert model.auditioned is snapshot.track
    qtbot.keyClick(pane.versions.list, Qt.Key_Up)
    assert (model.auditioned, model.listening) == (None, "reconstruction")
    assert window.engine.player.position == pytest.approx(2)
    click_row(qtbot, pane, 2)
    pane.versions.remove.click()
    assert (pane.snapshots.items, model.auditioned) == ([], None)


def test_a_slider_is_heard_even_from_a_snapshot(qtbot, window, pane):
    pane.versions.pin.click()
    added(qtbot, pane, 1)
    click_row(qtbot, pane, 2)
    window.speech_tab.controls.sliders["bits"].slider.setValue(6)
    assert window.speech.auditioned is None
    assert pane.versions.list.currentItem().text(0) == "Current settings"


def test_peers_and_files_join_the_list_in_step_with_the_clip(qtbot, window, pane, speech, tmp_path):
    pane.versions.add_peer("g726", 32)
    peer = added(qtbot, pane, 1)
    assert (peer.label, round(peer.kbps)) == ("G.726 32k", 32)
    assert scores.snr_db(speech, samples_of(peer.track)) > 15

    late, coded = tmp_path / "<b>late.wav", tmp_path / "mine.lpcw"
    write_wav(late, [np.zeros(1234), speech], 8000)
    coded.write_bytes(dsp.encode(speech, 8000, bits=8, alpha=6))
    for count, path in enumerate((late, coded), 2):
        pane.versions.add_file(path)
        snapshot = added(qtbot, pane, count)
        assert snapshot.label == path.name
        assert scores.snr_db(speech, samples_of(snapshot.track)) > 20
    assert snapshot.kbps == pytest.approx(coded.stat().st_size * 64 / len(speech))

    pane.versions.add_file(tmp_path / "missing.wav")
    qtbot.waitUntil(lambda: "missing.wav" in window.speech_tab.banner.text())
    window.open(SAMPLE)
    qtbot.waitUntil(lambda: pane.versions.list.topLevelItemCount() == 2)


def begin_test(qtbot, window, pane):
    pane.page.choose("test")
    pane.abx.start.click()
    qtbot.waitUntil(lambda: pane.abx.test is not None)
    return pane.abx


def test_a_listener_who_hears_the_difference_gets_the_p_value(qtbot, window, pane, speech):
    window.speech.choose(bits=1)
    abx, model = begin_test(qtbot, window, pane), window.speech
    levels = [samples_of(abx.test.track(letter)).std() for letter in "AB"]
    assert levels == pytest.approx([speech.std()] * 2, rel=0.01)
    for _ in range(16):
        assert not samples_of(model.auditioned).any()  # every switch starts with a gap
        qtbot.waitUntil(lambda: model.auditioned.gain > 0)
        assert model.blind
        abx.answers["A" if np.allclose(samples_of(model.auditioned), speech) else "B"].click()
    assert abx.score.text() == "16 of 16 right"
    assert abx.verdict.text().startswith("p = 1.5e-05")
    assert (model.auditioned, model.timeline.playing) == (None, False)


def test_a_test_cut_short_claims_nothing(qtbot, window, pane):
    abx = begin_test(qtbot, window, pane)
    abx.answers["A"].click()
    window.speech.listen("original")
    assert not abx.answers["A"].isEnabled()
    abx.stop.click()
    assert "no p-value" in abx.verdict.text()


def test_the_chosen_version_is_what_reaches_the_speakers(qtbot, window, pane, sound, tmp_path):
    time = np.arange(16000) / 8000
    window.speech.open(Clip(np.float32(0.2 * np.sin(2 * np.pi * 400 * time)), 8000, "low", None, 8000))
    settle(qtbot, window)
    write_wav(tmp_path / "high.wav", [0.2 * np.sin(2 * np.pi * 1000 * time)], 8000)
    pane.versions.add_file(tmp_path / "high.wav")
    added(qtbot, pane, 1)
    qtbot.waitUntil(lambda: window.engine.running, timeout=PATIENCE_MS)
    window.speech.timeline.play()
    with rigs.Capture() as capture:
        for row, hertz in ((2, 1000), (0, 400)):
            click_row(qtbot, pane, row)
            qtbot.waitUntil(
                lambda h=hertz: np.abs(np.fft.rfft(capture.samples()[-4800:], 48000)).argmax() == h
            )
