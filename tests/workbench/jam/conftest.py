import pytest
from mido import Message

from tests.midi_rigs import Silent
from workbench.jam.model import JamModel
from workbench.preferences import Preferences


@pytest.fixture
def jam():
    model = JamModel(Preferences(), Silent())
    yield model
    model.close()


@pytest.fixture
def tab(qtbot, jam):
    """The Jam tab as a window of its own."""
    from workbench.jam.tab import JamTab

    made = JamTab(jam)
    qtbot.addWidget(made)
    made.resize(1366, 700)
    made.show()
    made.activateWindow()
    qtbot.waitUntil(made.isActiveWindow)
    return made


def strike(model, *notes, velocity=100, channel=0, source="piano"):
    for note in notes:
        model.inputs.receive(source, Message("note_on", note=note, velocity=velocity, channel=channel))


def lit_keys(tab):
    """Read off the painted pixels: the keys that differ in hue from ivory and ebony."""
    from workbench.jam.views.keyboard import PIANO, is_black, key_box

    view = tab.stage.keyboard
    image = view.screen().grabWindow(view.window().winId()).toImage()
    corner = view.mapTo(view.window(), view.rect().topLeft())
    lit = []
    for note in PIANO:
        box = key_box(note, view.width(), view.height())
        x, y = box.center().x(), box.height() * (0.3 if is_black(note) else 0.68)
        color = image.pixelColor(corner.x() + round(x), corner.y() + round(y))
        if color.blue() - color.red() > 40:
            lit.append(note)
    return lit


def choose(button, *titles):
    """Pick an entry of a button's menu, through its submenus."""
    menu = button.menu()
    menu.aboutToShow.emit()
    for title in titles:
        (action,) = [each for each in menu.actions() if each.text() == title]
        menu = action.menu()
    action.trigger()
