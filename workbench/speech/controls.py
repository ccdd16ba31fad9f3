"""The method switch and the sliders, with the rarer settings one click away."""

from functools import partial

from PyQt5.QtWidgets import QWidget

from dsp.methods import METHODS
from dsp.settings import BLOCK, ORDER, SETTINGS
from workbench.speech.choice import RATE_CHOICES
from workbench.speech.model import SpeechModel
from workbench.ui.widgets import PopupButton, SettingSlider, Switch, column, combo, label, row

_RARER = (ORDER.name, BLOCK.name)


class Controls(QWidget):
    def __init__(self, model: SpeechModel) -> None:
        super().__init__()
        self._model = model
        self.methods = Switch("method", {name: (name, entry.summary) for name, entry in METHODS.items()})
        self.methods.chosen.connect(model.choose)
        self.sliders = {name: SettingSlider(setting) for name, setting in SETTINGS.items()}
        name_width = self.fontMetrics().horizontalAdvance("Channel ")
        for name, slider in self.sliders.items():
            slider.name.setFixedWidth(name_width)
            slider.moved.connect(partial(self._slid, name))
        self._note = label(role="muted")

        self.rates = combo("The sample rate at which the clip is coded")
        self.rates.addItems(RATE_CHOICES.values())
        self.rates.activated.connect(lambda index: model.choose(rate=list(RATE_CHOICES)[index]))
        self.channels = combo("Which of the file's channels to use")
        self.channels.activated.connect(self._choose_channel)
        rarer = column(*(self.sliders[name] for name in _RARER), spacing=10, margin=14)
        for text, box in (("Rate", self.rates), ("Channel", self.channels)):
            name_label = label(text, "muted")
            name_label.setFixedWidth(name_width)
            rarer.addLayout(row(name_label, box, spacing=10))
        self.more = PopupButton(
            "mdi6.tune-variant", "Order, block length, sample rate and channel", "More", rarer
        )
        self.more.panel.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 52))

        main = [slider for name, slider in self.sliders.items() if name not in _RARER]
        stack = QWidget()
        stack.setLayout(column(*main, self._note, spacing=6))
        # Room for two sliders whatever the method has, so that nothing jumps.
        stack.setFixedHeight(2 * main[0].sizeHint().height() + 10)
        self.setLayout(column(row(self.methods, self.more, None), stack, spacing=10))
        self._show_only({"bits", "alpha", *_RARER})
        self._show_choice()
        model.choice_changed.connect(self._show_choice)
        model.rendering_changed.connect(self._show_method)
        model.clip_changed.connect(self._show_channels)

    def _slid(self, name: str, value: float) -> None:
        self._model.choose(None, None, **{name: value})

    def _show_choice(self) -> None:
        choice = self._model.choice
        self.methods.show_value(choice.method)
        self.rates.setCurrentText(RATE_CHOICES[choice.rate])
        for name, slider in self.sliders.items():
            slider.show_value(choice.values[name])

    def _show_method(self) -> None:
        if rendering := self._model.rendering:
            self._note.setText(f"{METHODS[rendering.settings.method].summary}.")
            self._show_only({setting.name for setting in rendering.method.settings})

    def _show_only(self, used: set[str]) -> None:
        for name, slider in self.sliders.items():
            slider.setVisible(name in used)
        self._note.setVisible(len(used - set(_RARER)) < 2)

    def _show_channels(self) -> None:
        source, clip = self._model.source, self._model.clip
        assert source is not None and clip is not None
        self.channels.clear()
        self.channels.addItems(["All, mixed", *(str(number + 1) for number in range(clip.channels))])
        self.channels.setCurrentIndex(0 if source.channel is None else source.channel + 1)
        self.channels.setEnabled(clip.channels > 1)

    def _choose_channel(self, index: int) -> None:
        if source := self._model.source:
            self._model.open(source.origin, index - 1 if index else None)
