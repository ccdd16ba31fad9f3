import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from PyQt5.QtCore import QPoint, Qt

import dsp
from dsp.methods import METHODS, used_values
from dsp.scores import snr_db
from tests.workbench.conftest import PATIENCE_MS, settle
from workbench.files.clip import load_clip
from workbench.files.wav import write_wav
from workbench.speech.model import SAMPLE


def encoded(model):
    return dsp.encode(
        model.clip.samples, model.clip.rate, model.settings.method, **used_values(model.settings)
    )


def test_it_opens_on_the_sample_with_true_meters(window, speech):
    data = dsp.encode(speech, 8000)
    shown = {name: figure.text() for name, figure in window.speech_tab.meters.figures.items()}
    assert shown["kbps"] == f"{len(data) * 8 / (len(speech) / 8):.1f}"
    assert shown["ratio"] == f"{2 * len(speech) / len(data):.1f} : 1"
    assert shown["snr"] == f"{snr_db(speech, dsp.decode(data)[0]):.1f} dB"
    assert int(shown["repaired"]) == len(window.speech.measures.repaired) > 0


def test_with_every_method_what_is_heard_is_what_the_saved_file_decodes_to(window, qtbot, tmp_path):
    tab, model = window.speech_tab, window.speech
    for method in METHODS:
        qtbot.mouseClick(tab.controls.methods.buttons[method], Qt.LeftButton)
        settle(qtbot, window)
        assert model.settings.method == method
        visible = {name for name, slider in tab.controls.sliders.items() if slider.isVisible()}
        assert visible == used_values(model.settings).keys() - {"order", "block"}
        path = tmp_path / f"{method}.lpcw"
        tab.saver.save(path)
        qtbot.waitUntil(path.exists, timeout=PATIENCE_MS)
        assert path.read_bytes() == encoded(model)
        np.testing.assert_array_equal(
            model.rendering.read(0, model.clip.length), dsp.decode(path.read_bytes())[0]
        )
        assert model.measures.kbps == pytest.approx(path.stat().st_size * 8 / model.clip.seconds / 1000)


def test_a_saved_wav_holds_the_reconstruction_and_never_replaces_the_input(make_window, qtbot, tmp_path):
    source = tmp_path / "Émile's TAKE 1.WAV"
    shutil.copy(SAMPLE, source)
    window = make_window(source)
    window.speech_tab.saver.save(tmp_path / "out.wav")
    qtbot.waitUntil(lambda: "Saved out.wav" in window.speech_tab.saver.title.text())
    assert not window.speech_tab.banner.text()
    expected = dsp.decode(encoded(window.speech))[0]
    np.testing.assert_allclose(load_clip(tmp_path / "out.wav", None).samples, expected, atol=2**-15)
    window.speech_tab.saver.save(source)
    qtbot.waitUntil(lambda: "also the input" in window.speech_tab.banner.text())
    assert source.read_bytes() == SAMPLE.read_bytes()


def test_sliders_and_rate_reach_the_codec_and_are_remembered(make_window, qtbot):
    window = make_window()
    controls = window.speech_tab.controls
    qtbot.keyClick(controls.sliders["bits"].slider, Qt.Key_Right)
    qtbot.keyClick(controls.sliders["alpha"].slider, Qt.Key_Left)
    controls.sliders["order"].slider.setValue(14)
    qtbot.keyClick(controls.rates, Qt.Key_End)
    settle(qtbot, window)
    settings = window.speech.settings
    assert (settings.bits, settings.alpha, settings.order, settings.rate) == (5, 2.95, 14, 16000)
    window.close()
    assert make_window().speech.settings == settings


def test_keys_choose_what_is_heard_and_drawn(window, qtbot):
    tab, model = window.speech_tab, window.speech
    error = model.clip.samples - model.rendering.read(0, model.clip.length)
    qtbot.keyClick(tab, Qt.Key_4)
    assert model.listening == tab.transport.heard.value() == "error"
    qtbot.waitUntil(lambda: tab.waveforms.curves[1].extremes.max() == error.max())
    assert tab.waveforms.curves[1].extremes.min() == error.min()


def test_the_mouse_seeks_loops_and_zooms(window, qtbot):
    view, timeline = window.speech_tab.waveforms, window.speech.timeline

    def at(seconds):
        return QPoint(round(view.x_at(seconds)), 30)

    qtbot.mouseClick(view, Qt.LeftButton, pos=at(3))
    assert window.engine.player.position == pytest.approx(3, abs=0.01)
    qtbot.mousePress(view, Qt.LeftButton, pos=at(5))
    qtbot.mouseRelease(view, Qt.LeftButton, pos=at(4))
    assert window.engine.player.loop == pytest.approx((4, 5), abs=0.01)
    qtbot.keyClick(view, Qt.Key_Plus)
    assert np.ptp(timeline.view) == pytest.approx(timeline.duration / 2)
    qtbot.mouseClick(view, Qt.LeftButton, pos=at(3))
    assert window.engine.player.loop == (0, timeline.duration)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("<b>notes.wav", b"not sound at all", "<b>notes.wav"), ("cut.lpcw", b"LPCW\x01\x02", "cut short")],
)
def test_an_unreadable_file_is_named_and_leaves_the_clip_as_it_was(
    window, qtbot, tmp_path, name, content, cause
):
    (tmp_path / name).write_bytes(content)
    clip = window.speech.clip
    window.open(tmp_path / name)
    qtbot.waitUntil(lambda: cause in window.speech_tab.banner.text())
    settle(qtbot, window)
    assert window.speech.clip is clip


def test_an_unreadable_first_file_gives_way_to_the_sample(make_window, tmp_path):
    (tmp_path / "empty.wav").touch()
    window = make_window(tmp_path / "empty.wav")
    assert window.speech.clip.path == SAMPLE
    assert "no audio" in window.speech_tab.banner.text()


def test_a_coded_file_opens_as_what_it_decodes_to(make_window, speech, tmp_path):
    data = dsp.encode(speech, 8000, "direct", bits=2)
    (tmp_path / "coarse.LPCW").write_bytes(data)
    model = make_window(tmp_path / "coarse.LPCW").speech
    np.testing.assert_array_equal(model.clip.samples, dsp.decode(data)[0])
    assert model.listening == "original"


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: write_wav(path, [np.zeros(99)], 16000)])
def test_a_rate_that_cannot_be_had_goes_back_to_the_one_in_use(make_window, qtbot, tmp_path, spoil):
    shutil.copy(SAMPLE, tmp_path / "gone.wav")
    window = make_window(tmp_path / "gone.wav")
    spoil(tmp_path / "gone.wav")
    window.speech.choose(rate="16000")
    settle(qtbot, window)
    assert "gone.wav" in window.speech_tab.banner.text()
    assert (window.speech.choice.rate, window.speech.clip.rate) == ("auto", 8000)


def test_opening_a_long_file_can_be_cancelled_and_then_completed(window, qtbot, speech, tmp_path):
    write_wav(tmp_path / "long.wav", [speech] * 80, 8000)
    model = window.speech

    def cancel(activity):
        if activity:
            model.activity_changed.disconnect(cancel)
            window.speech_tab.loading.cancel.click()

    model.activity_changed.connect(cancel)
    window.open(tmp_path / "long.wav")
    settle(qtbot, window)
    assert model.clip.path == SAMPLE
    window.open(tmp_path / "long.wav")
    settle(qtbot, window)
    assert model.measures.sums.samples == 80 * len(speech)
    assert model.timeline.view == (0, 10)


def test_every_awkward_recording_opens_or_says_why_not(window, qtbot, shared):
    for path in sorted((shared / "audio-files").glob("*/*.wav")):
        window.open(path)
        settle(qtbot, window)
        if window.speech.clip.path == path:
            np.testing.assert_array_equal(window.speech.clip.samples, load_clip(path, 8000).samples)
        else:
            assert path.name in window.speech_tab.banner.text()
            assert path.parent.name != "made" or path.stem in ("empty", "header_only", "stream_rf64")


def test_a_channel_can_be_chosen(make_window, qtbot, tmp_path):
    from scipy.io import wavfile

    stereo = np.random.default_rng(0).uniform(-0.5, 0.5, (4000, 2)).astype(np.float32)
    wavfile.write(tmp_path / "two.wav", 8000, stereo)
    window = make_window(tmp_path / "two.wav")
    qtbot.keyClick(window.speech_tab.controls.channels, Qt.Key_End)
    settle(qtbot, window)
    np.testing.assert_array_equal(window.speech.clip.samples, stereo[:, 1])


@pytest.mark.parametrize("folder", [".", "missing"])
def test_closing_waits_for_a_save_and_is_given_up_if_that_fails(window, qtbot, tmp_path, folder):
    saver, slow_disk = window.speech_tab.saver, threading.Event()
    saver.run(tmp_path / "earlier.wav", lambda _: slow_disk.wait(20))
    saver.save(tmp_path / folder / "out.wav")
    closed = window.close()
    slow_disk.set()
    assert not closed
    qtbot.waitUntil(lambda: not saver.unfinished)
    assert (tmp_path / "out.wav").exists() == window.isHidden() == (folder == ".")


def test_a_coded_file_is_heard_at_its_own_rate_and_the_next_clip_through_the_codec(
    make_window, qtbot, tmp_path, speech
):
    data = dsp.encode(speech[:4000], 16000)
    (tmp_path / "wide.lpcw").write_bytes(data)
    window = make_window(tmp_path / "wide.lpcw")
    np.testing.assert_array_equal(window.speech.clip.samples, dsp.decode(data)[0])
    assert window.speech.listening == "original"
    window.open(SAMPLE)
    settle(qtbot, window)
    assert (window.speech.listening, window.speech.clip.rate) == ("reconstruction", 8000)


def test_a_click_on_a_slider_goes_straight_there_and_to_a_round_block_length(window, qtbot):
    controls = window.speech_tab.controls
    bits, block = (controls.sliders[name].slider for name in ("bits", "block"))
    qtbot.mouseClick(bits, Qt.LeftButton, pos=QPoint(bits.width() - 3, 10))
    controls.more.click()
    qtbot.mouseClick(block, Qt.LeftButton, pos=block.rect().center())
    controls.more.panel.hide()
    values = window.speech.choice.values
    assert values["bits"] == 16 and values["block"] in (520, 530, 540)


def test_the_arrows_move_the_playhead_from_the_start_and_after_a_click(window, qtbot):
    tab, timeline = window.speech_tab, window.speech.timeline
    qtbot.keyClick(window.focusWidget(), Qt.Key_Right)
    assert timeline.position == pytest.approx(timeline.duration / 50)
    tab.controls.sliders["bits"].slider.setFocus()
    qtbot.mouseClick(tab.waveforms, Qt.LeftButton)
    qtbot.keyClick(window.focusWidget(), Qt.Key_Left)
    assert timeline.position == pytest.approx(0.48 * timeline.duration, abs=0.02)


def test_tab_enters_a_switch_at_its_choice_and_space_then_plays(window, qtbot):
    window.speech_tab.transport.output.setFocus()
    for key in (Qt.Key_Tab, Qt.Key_Right, Qt.Key_Space):
        qtbot.keyClick(window.focusWidget(), key)
    assert window.speech.choice.method == "closed-loop" and window.speech.timeline.playing


def test_the_name_offered_for_a_save_tells_the_settings(window, monkeypatch):
    offered = []
    monkeypatch.setattr("workbench.speech.saver.ask_where_to_save", lambda *given: offered.append(given[-1]))
    window.speech.choose(bits=6, alpha=2.5)
    window.speech_tab.saver.ask_and_save(".wav")
    assert offered == ["speech-lpc-r6-alpha2.5.wav"]
