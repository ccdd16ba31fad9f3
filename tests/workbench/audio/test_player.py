"""The player against the real mixer, with the test in the device's place."""

import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
import soxr

from dsp.live import warm_up
from dsp.live.mixer import mix
from dsp.live.state import new_mixer, set_format
from tests.rigs import wait_until
from tests.workbench.audio.signals import click, level, sine, track
from workbench.audio.player import Player


class Deck:
    def __init__(self, rate):
        warm_up()
        self.rate, self.mixer = rate, new_mixer(rate)
        self.player = Player(self.mixer)
        self.player.start(rate)
        self.heard = np.empty(0, np.float32)

    def listen(self, seconds):
        """As a device would, but waiting for the player's threads so that the result repeats."""
        assert self.player.wait_until_cued(10)
        out = np.empty(round(seconds * self.rate), np.float32)
        for piece in np.array_split(out, int(np.ceil(seconds / 0.1))):
            wait_until(
                lambda: not self.player.playing or not self.player._wants_more(self.player._feed, 0.13), "it"
            )
            mix(self.mixer, piece)
        self.heard = np.concatenate([self.heard, out])
        return out


@pytest.fixture
def deck(request):
    made = Deck(getattr(request, "param", 48000))
    yield made
    made.player.close()


@pytest.mark.parametrize(
    ("deck", "rate"),
    [(48000, 8000), (44100, 16000), (48000, 11025), (16000, 44100), (48000, 48000)],
    indirect=["deck"],
)
def test_plays_what_resampling_the_whole_track_gives_then_rewinds(deck, rate):
    samples = np.random.default_rng(1).uniform(-0.3, 0.3, rate).astype(np.float32)
    deck.player.set_track(track(samples, rate))
    deck.player.play()
    heard = deck.listen(1.1)[deck.mixer["quantum"] :]
    inside = slice(deck.rate // 50, deck.rate - deck.rate // 50)
    assert np.abs(heard[inside] - soxr.resample(samples, rate, deck.rate)[inside]).max() < 1e-4
    assert not heard[deck.rate :].any()
    assert (deck.player.playing, deck.player.position) == (False, 0.0)


@pytest.mark.parametrize("deck", [44100], indirect=True)
def test_changing_to_the_same_sound_changes_nothing_even_at_another_rate(deck):
    deck.player.play()
    assert not deck.player.playing
    deck.player.set_track(track(sine(330, 2)))
    deck.player.play()
    for rate in [16000, 8000, 22050, 44100] * 10:
        deck.listen(0.007)
        deck.player.set_track(track(sine(330, 2, rate), rate))
    heard = deck.heard[deck.mixer["quantum"] :]
    assert np.abs(heard - sine(330, 2, 44100)[: len(heard)])[1000:].max() < 1e-3


def test_nothing_that_a_user_can_do_clicks(deck):
    random, player = np.random.default_rng(2), deck.player
    tracks = [track(np.roll(sine(hz, 0.6), 7)) for hz in (110, 170, 230)]
    fade = np.minimum(1, np.minimum(np.arange(4800), np.arange(4800)[::-1]) / 200)
    tracks = [track(each.samples * fade) for each in tracks]
    actions = [
        lambda: player.set_track(tracks[random.integers(3)]),
        lambda: player.seek(random.uniform(0, 0.6)),
        lambda: setattr(player, "loop", tuple(random.uniform(0, 0.7, 2)) if random.random() < 0.7 else None),
        player.pause,
        player.play,
        player.play,
    ]
    player.set_track(tracks[0])
    for _ in range(200):
        actions[random.integers(len(actions))]()
        deck.listen(random.choice([0.002, 0.005, 0.06]))
    assert level(deck.heard) > 0.1
    assert click(deck.heard, 48000, 3000) < 0.002  # a plain cut gives 0.15


def test_a_loop_repeats_exactly_and_holds_the_playhead(deck):
    deck.player.set_track(track(np.linspace(0, 0.8, 16000)))
    deck.player.loop = (0.5, 0.7)
    assert deck.player.position == 0.5
    deck.player.play()
    heard = deck.listen(0.9)
    assert heard[9600 + 64 : 19200] == pytest.approx(heard[19200 + 64 : 28800], abs=1e-5)
    assert (heard[600:].min(), heard.max()) == pytest.approx((0.2, 0.28), abs=0.005)
    assert deck.player.position == pytest.approx(0.6, abs=0.002)


def test_pausing_keeps_the_place(deck):
    deck.player.set_track(track(np.linspace(0, 0.8, 16000)))
    deck.player.seek(1.0)
    deck.player.play()
    before = deck.listen(0.1)[-1]
    deck.player.pause()
    assert not deck.listen(0.3)[1000:].any()
    deck.player.play()
    assert deck.listen(0.02)[-1] == pytest.approx(before + 0.4 * 0.03, abs=0.002)


@pytest.mark.parametrize(("gain", "heard_gain"), [(0.2, 0.2), (1.3, 1.3), (3.2, 1.413), (1e30, 1.413)])
def test_the_guard_allows_3_db_above_the_reference(deck, gain, heard_gain):
    original = sine(200, 1, 16000, amplitude=0.1)
    deck.player.set_track(track(gain * original[::2]), reference=track(original, 16000))
    deck.player.play()
    assert level(deck.listen(0.5)[4800:]) == pytest.approx(heard_gain * level(original), rel=0.01)
    assert deck.player.limiting == (gain > heard_gain)


def test_the_guard_follows_the_short_term_level(deck, speech):
    original = speech[:16000]
    roar = np.random.default_rng(3).normal(0, 0.2, len(original))
    deck.player.set_track(track(roar), reference=track(original))
    deck.player.play()
    heard = deck.listen(2.0)[64:]
    for start in range(0, 15000, 160):
        assert level(heard[6 * start : 6 * start + 4800]) < 1.45 * level(original[start : start + 800]) + 4e-4


def test_nothing_above_full_scale_or_not_finite_comes_out(deck):
    samples = sine(200, 0.5, amplitude=40)
    samples[[500, 900, 1300, 2000]] = np.nan, np.inf, -np.inf, 3e38
    deck.player.set_track(track(samples))
    deck.player.play()
    assert 0.9 < np.abs(deck.listen(0.5)).max() < 1


def test_an_hour_is_read_only_around_the_playhead(deck):
    reads = []
    hour = SimpleNamespace(
        rate=8000, length=8000 * 3600, read=lambda a, b: reads.append((a, b)) or np.full(b - a, 0.1)
    )
    deck.player.set_track(hour)
    deck.player.seek(1800)
    deck.player.play()
    assert deck.listen(0.3)[-1] == pytest.approx(0.1, abs=1e-3)
    assert sum(stop - start for start, stop in reads) < 4 * 8000


def test_the_old_track_plays_on_while_a_slow_one_is_read_and_the_newest_wins(deck):
    release = threading.Event()
    slow = SimpleNamespace(rate=8000, length=80000, read=lambda a, b: release.wait() and np.full(b - a, 0.2))
    deck.player.set_track(track(np.full(80000, 0.1)))
    deck.player.play()
    deck.listen(0.1)
    deck.player.set_track(slow)
    out = np.empty(4800, np.float32)
    for _ in range(8):
        time.sleep(0.08)
        mix(deck.mixer, out)
        assert out == pytest.approx(0.1, abs=1e-3)
    deck.player.set_track(track(np.full(80000, 0.3)))
    release.set()
    assert deck.listen(0.1)[1000:] == pytest.approx(0.3, abs=1e-3)


def test_a_track_that_fails_stops_playback_and_says_why(deck):
    deck.player.set_track(SimpleNamespace(rate=8000, length=8000, read=lambda a, b: 1 / 0))
    deck.player.wait_until_cued(10)
    assert "division by zero" in deck.player.problem
    deck.player.set_track(track(sine(200, 1)))
    deck.player.play()
    assert level(deck.listen(0.1)) > 0.15
    assert not deck.player.problem


def test_a_device_with_another_rate_keeps_the_place_and_the_loop(deck):
    deck.player.set_track(track(np.linspace(0, 0.8, 16000)))
    deck.player.loop = (1.0, 1.5)
    deck.player.play()
    deck.listen(0.2)
    deck.rate = 44100
    set_format(deck.mixer, 44100, 1)
    deck.player.start(44100)
    assert deck.listen(0.4)[-1] == pytest.approx(0.4 * 1.1, abs=0.002)
