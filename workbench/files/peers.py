"""Other people's codecs, for comparison, and the alignment that makes their output comparable."""

import io
from dataclasses import dataclass, field
from typing import cast

import av
import numpy as np

from dsp.arrays import stretch
from dsp.codec import true_kbps
from workbench.errors import WorkbenchError
from workbench.files.resampling import resampled
from workbench.files.spool import gather
from workbench.files.wav import to_16_bits


@dataclass(frozen=True)
class Peer:
    """A codec in FFmpeg, the sampling rates that it takes and the kbit/s worth offering."""

    label: str
    ffmpeg_name: str
    container: str
    sample_rates: tuple[int, ...]
    kbps: tuple[float, ...]
    any_kbps: bool = False
    options: dict[str, str] = field(default_factory=dict)


PEERS = {
    "opus": Peer(
        "Opus",
        "libopus",
        "ogg",
        (8000, 12000, 16000, 24000, 48000),
        (6, 8, 12, 16, 24, 32),
        any_kbps=True,
        options={"application": "voip", "frame_duration": "60", "vbr": "on", "compression_level": "10"},
    ),
    "g726": Peer("G.726", "g726", "wav", (8000,), (16, 24, 32, 40)),
    "mu-law": Peer("mu-law", "pcm_mulaw", "wav", (8000,), (64,)),
}
_OPUS_KBPS = (4, 256)
_ENVELOPE_RATE = 500
_MAX_ALIGNED_SECONDS = 60
_MIN_WAVEFORM_MATCH = 0.3  # correlation


def transcode(
    samples: np.ndarray, rate: int, codec: str, kbps: float | None = None
) -> tuple[np.ndarray, float]:
    """Pass samples through one of `PEERS`, by default at its lowest rate.

    Returns samples of the same rate and length with no delay, and the payload's true kbit/s.
    """
    peer, kbps = check_peer(codec, kbps)
    peer_rate = next((own for own in peer.sample_rates if own >= rate), peer.sample_rates[-1])
    # These codecs take 16-bit samples, so louder input is turned down first and up again afterwards.
    gain = max(1.0, float(samples.max()), -float(samples.min()))

    given = gather(resampled([np.divide(samples, gain, dtype=np.float32)], rate, peer_rate))
    file, payload = _encode(peer, kbps, given, peer_rate)
    result = stretch(_decode(peer, file, rate), 0, len(samples), np.float32)
    return result * gain, true_kbps(payload, len(samples), rate)


def check_peer(codec: str, kbps: float | None) -> tuple[Peer, float]:
    """The peer of that name and its kbit/s, or an error that says what there is."""
    if codec not in PEERS:
        raise WorkbenchError(f"There is no codec {codec!r}; choose from {', '.join(PEERS)}")
    peer = PEERS[codec]
    kbps = peer.kbps[0] if kbps is None else kbps
    if peer.any_kbps and not _OPUS_KBPS[0] <= kbps <= _OPUS_KBPS[1]:
        raise WorkbenchError(f"{peer.label} takes {_OPUS_KBPS[0]} to {_OPUS_KBPS[1]} kbit/s, not {kbps:g}")
    if not peer.any_kbps and kbps not in peer.kbps:
        raise WorkbenchError(f"{peer.label} takes {', '.join(map(str, peer.kbps))} kbit/s, not {kbps:g}")
    return peer, kbps


def align(reference: np.ndarray, other: np.ndarray, rate: int = 8000) -> np.ndarray:
    """`other`, shifted in time to match `reference` and cut or padded to its length.

    The match is by waveform, or by loudness over time where the waveform is not kept, as in a vocoder.
    """
    ours, theirs = (np.asarray(x[: _MAX_ALIGNED_SECONDS * rate], np.float64) for x in (reference, other))
    lags, match = _cross_correlation(ours, theirs)
    best = np.abs(match).argmax()
    if abs(match[best]) >= _MIN_WAVEFORM_MATCH:
        delay = lags[best]
    else:
        hop = max(1, rate // _ENVELOPE_RATE)
        lags, match = _cross_correlation(_envelope(ours, hop), _envelope(theirs, hop))
        delay = lags[match.argmax()] * hop if match.any() else 0
    return stretch(other, delay, delay + len(reference), np.float32)


def _encode(peer: Peer, kbps: float, samples: np.ndarray, rate: int) -> tuple[bytes, int]:
    """A whole file, which tells the decoder its delay, and the bytes of it that are the codec's own."""
    file = io.BytesIO()
    with av.open(file, "w", peer.container) as container:
        stream = cast(av.AudioStream, container.add_stream(peer.ffmpeg_name, rate, dict(peer.options)))
        encoder = stream.codec_context
        encoder.layout, encoder.format, encoder.bit_rate = "mono", "s16", round(kbps * 1000)
        frame = av.AudioFrame.from_ndarray(to_16_bits(samples)[None], "s16", "mono")
        frame.sample_rate, frame.pts = rate, 0
        packets = stream.encode(frame) + stream.encode(None)
        payload = sum(packet.size for packet in packets)
        container.mux(packets)
    return file.getvalue(), payload


def _decode(peer: Peer, file: bytes, rate: int) -> np.ndarray:
    with av.open(io.BytesIO(file), "r", peer.container) as container:
        as_floats = av.AudioResampler("fltp")
        chunks = (out.to_ndarray()[0] for it in container.decode(audio=0) for out in as_floats.resample(it))
        return gather(resampled(chunks, container.streams.audio[0].codec_context.rate, rate))


def _envelope(samples: np.ndarray, hop: int) -> np.ndarray:
    power = np.add.reduceat((samples - samples.mean()) ** 2, np.arange(0, len(samples), hop))
    window = np.hanning(17)  # 32 ms: longer than a pitch period
    return np.sqrt(np.convolve(power, window))


def _cross_correlation(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each delay of `theirs`, and the correlation there."""
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    size = 1 << (len(ours) + len(theirs)).bit_length()
    products = np.fft.irfft(np.fft.rfft(theirs, size) * np.fft.rfft(ours, size).conj())
    lags = np.arange(1 - len(ours), len(theirs))
    return lags, products[lags] / (np.linalg.norm(ours) * np.linalg.norm(theirs) or 1.0)
