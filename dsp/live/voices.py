"""Band-limited oscillators, one for each note, that excite the vocal tract's filter."""

import numpy as np

from dsp.kernel import kernel
from dsp.live.crossover import HISS_TUNING, split
from dsp.live.state import ORDER, TONE, Record

_ATTACK_SECONDS = 0.003
_RELEASE_SECONDS = 0.02
_SHORTEST_NOTE_SECONDS = 0.015
_GLIDE_SECONDS = 0.005  # smooths the steps of a bend wheel
_SILENT = 1e-4
_FLAT_ROLLOFF = 0.9999  # just under 1, where the closed form of the oscillator would divide by zero
_FREE_SWING = 4.0  # in power
_MAX_MAKE_UP = 100.0  # in power: how far a note is raised when its harmonics all miss the formants


@kernel(_nrt=False)
def approach(seconds: float, time_constant: float) -> float:
    """The share of the way to its target that a smoothed value goes in `seconds`."""
    return 1.0 - np.exp(-seconds / time_constant)


@kernel(_nrt=False)
def follow_keys(instrument: Record, seconds: float) -> tuple[float, float]:
    """Move each voice's envelope, pitch and brightness on. Gives their total power and mean pitch in Hz."""
    tone = instrument["tract"]["source"] == TONE
    total = pitch = 0.0
    for note in range(128):
        voice = instrument["voices"][note]
        if voice["strikes"] != voice["strikes_seen"]:
            voice["strikes_seen"], voice["age"] = voice["strikes"], 0.0
        elif voice["envelope"] == 0.0 and not voice["sounding"]:
            continue
        velocity, age = voice["velocity"], voice["age"]
        loudness, rolloff = 0.08 + 0.92 * velocity**1.6, _FLAT_ROLLOFF
        if tone:  # like an electric piano: brighter when struck hard, mellowing as it dies down
            loudness *= 0.25 + 0.75 * np.exp(-age / 1.5)
            rolloff = (0.35 + 0.4 * velocity) * (0.7 + 0.3 * np.exp(-age / 0.4))
            rolloff **= 2.0 ** ((note - 60) / 24)
        glide = approach(seconds, _GLIDE_SECONDS)
        if voice["envelope"] == 0.0:
            glide = 1.0
            # The first pulse comes at once, not a period later; those of a chord are a little apart.
            voice["phase"] = -2.0 * np.pi * _hz(note + voice["bend"]) * (0.0006 + 0.0001 * (note % 7))
        voice["pitch"] += glide * (note + voice["bend"] - voice["pitch"])
        voice["rolloff"] += glide * (rolloff - voice["rolloff"])
        if voice["sounding"] or age < _SHORTEST_NOTE_SECONDS:
            voice["envelope"] += approach(seconds, _ATTACK_SECONDS) * (loudness - voice["envelope"])
        else:
            voice["envelope"] *= 1.0 - approach(seconds, _RELEASE_SECONDS)
            if voice["envelope"] < _SILENT:
                voice["envelope"] = voice["amplitude"] = 0.0
        voice["age"] = age + seconds
        total += voice["envelope"] ** 2
        pitch += voice["envelope"] ** 2 * voice["pitch"]
    return total, _hz(pitch / total) if total else 0.0


@kernel(_nrt=False)
def _hz(pitch: float) -> float:
    return 440.0 * 2.0 ** ((pitch - 69.0) / 12.0)


@kernel(_nrt=False)
def add_voices(
    instrument: Record, level: float, noise_gain: float, rate: float, top_hz: float, out: np.ndarray
) -> None:
    """Add every voice to `out`, scaled so that at full velocity it leaves the filter at `level`."""
    for note in range(128):
        voice = instrument["voices"][note]
        if voice["envelope"] == 0.0:
            continue
        hz = _hz(voice["pitch"])
        step, rolloff = 2.0 * np.pi * hz / rate, voice["rolloff"]
        harmonics = top_hz / hz
        whole = int(harmonics)
        last_share = min(10.0 * (harmonics - whole), 1.0)  # a bend fades the top harmonic, not cuts it
        amplitude = 0.0
        if whole > 0:
            power = _filtered_power(instrument, step, rolloff, whole, last_share, noise_gain)
            amplitude = level * voice["envelope"] / np.sqrt(power)
            _steady_phases(voice, instrument["tract"]["predictor"][0], step, whole - 1, amplitude, out)
            _add_buzz(voice, step, whole, last_share, amplitude, out)
        voice["amplitude"] = amplitude


@kernel(_nrt=False)
def _filtered_power(
    instrument: Record, step: float, rolloff: float, harmonics: int, last_share: float, noise_gain: float
) -> float:
    """The filtered power to allow for in a unit voice: a harmonic on a formant can raise it a hundredfold."""
    cosines, newer, older = instrument["cosines"], instrument["partials"][0], instrument["partials"][1]
    unfiltered = 0.5 * (1.0 - rolloff ** (2 * harmonics)) / (1.0 - rolloff**2)
    if harmonics > len(cosines):  # so dense that the filter treats them as it does noise
        return unfiltered * noise_gain
    turn, phasor = np.exp(1j * step), 1.0 + 0j
    for h in range(harmonics):
        phasor *= turn
        cosines[h], newer[h], older[h] = 2.0 * phasor.real, 1.0, 0.0
    for k in range(ORDER):  # Goertzel's recurrence for the prediction-error filter, all harmonics at once
        coefficient = instrument["tract"]["predictor"][0, k]
        for h in range(harmonics):
            newer[h], older[h] = cosines[h] * newer[h] - older[h] - coefficient, newer[h]
    power, weight = 0.0, 0.5
    for h in range(harmonics):
        response = newer[h] ** 2 + older[h] ** 2 - cosines[h] * newer[h] * older[h]
        power += weight * (last_share**2 if 0 < h == harmonics - 1 else 1.0) / max(response, 1e-12)
        weight *= rolloff**2
    # Small swings are left alone: correcting them would modulate the upper formants and blur the words.
    usual = unfiltered * noise_gain
    return max(min(max(usual, power / _FREE_SWING), power * _FREE_SWING), usual / _MAX_MAKE_UP)


@kernel(_nrt=False, fastmath={"contract"})
def _steady_phases(
    voice: Record, predictor: np.ndarray, step: float, harmonics: int, amplitude: float, out: np.ndarray
) -> None:
    """Turn the buzz's lowest harmonics back by as much as the filter will turn them.

    A formant that moves past a harmonic changes its phase, which is heard and measured as a change of pitch.
    """
    first, first_turn = np.exp(1j * voice["phase"]), np.exp(1j * step)
    start = turn = 1.0 + 0j
    for h, correction in enumerate(voice["corrections"]):
        start, turn, wanted = start * first, turn * first_turn, 0j
        if h < harmonics:
            predicted = 0j
            for k in range(ORDER - 1, -1, -1):
                predicted = (predicted + predictor[k]) * turn.conjugate()
            wanted = amplitude * voice["rolloff"] ** h * ((1.0 - predicted) / abs(1.0 - predicted) - 1.0)
        voice["corrections"][h] = wanted
        phasor, ramp = start, (wanted - correction) / len(out)
        for n in range(len(out)):
            out[n] += ((correction + (n + 1) * ramp) * phasor).real
            phasor *= turn


@kernel(_nrt=False)
def _add_buzz(
    voice: Record, step: float, harmonics: int, last_share: float, amplitude: float, out: np.ndarray
) -> None:
    """Add cosines at 1 to `harmonics` times the pitch, each `rolloff` times the one before.

    They form a geometric series (Moorer 1976), so any number costs the same and none aliases.
    """
    rolloff, phase = voice["rolloff"], voice["phase"]
    first, first_turn = np.exp(1j * phase), np.exp(1j * step)
    last = rolloff ** (harmonics - 1) * np.exp(1j * harmonics * phase)
    last_turn = np.exp(1j * harmonics * step)
    gain, ramp = voice["amplitude"], (amplitude - voice["amplitude"]) / len(out)
    for n in range(len(out)):
        above, below = first - last, 1.0 - rolloff * first
        series = (above.real * below.real + above.imag * below.imag) / (below.real**2 + below.imag**2)
        gain += ramp
        out[n] += gain * (series + last_share * last.real)
        first *= first_turn
        last *= last_turn
    voice["phase"] = (phase + step * len(out)) % (2.0 * np.pi)


@kernel(_nrt=False)
def blend_in_noise(instrument: Record, voicing: float, deviation: float, out: np.ndarray) -> None:
    """As `voicing` falls, noise replaces the treble of the voices in `out`. Their bass keeps the melody.

    `deviation` is that of white noise as strong as the voices. The noise is the same on every run.
    """
    seed, crossovers = instrument["noise_seed"], instrument["crossovers"]
    buzz, noise = instrument["buzz_share"], instrument["noise_amplitude"]
    buzz_ramp = (np.sqrt(voicing) - buzz) / len(out)
    noise_ramp = (deviation * np.sqrt(1.0 - voicing) - noise) / len(out)
    for n in range(len(out)):
        seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        white = np.sqrt(12.0) * (float(seed >> np.uint64(32)) / 2.0**32 - 0.5)
        bass = split(out[n], HISS_TUNING, crossovers[0])[0]
        hiss = split(white, HISS_TUNING, crossovers[1])[1]
        buzz, noise = buzz + buzz_ramp, noise + noise_ramp
        out[n] = bass + buzz * (out[n] - bass) + noise * hiss
    instrument["noise_seed"], instrument["buzz_share"], instrument["noise_amplitude"] = seed, buzz, noise
