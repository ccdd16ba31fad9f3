"""Light and dark. Custom widgets read `colors()` when they paint; others follow `signals.changed`."""

from dataclasses import asdict, dataclass

from PyQt5.QtCore import QDir, QObject, pyqtSignal
from PyQt5.QtGui import QColor, QPalette
from PyQt5.QtWidgets import QApplication

from workbench.paths import ASSETS


@dataclass(frozen=True)
class Colors:
    window: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    warning: str
    # One for each signal, wherever it is drawn.
    original: str
    reconstruction: str
    residual: str
    error: str


THEMES = {
    "dark": Colors(
        window="#14171c", panel="#1c2027", raised="#2a303a", line="#353c48", text="#e9ecf1", muted="#98a2b3",
        accent="#4fc3d9", on_accent="#0c1a1e", warning="#f2b84b",
        original="#a9b4c6", reconstruction="#4fc3d9", residual="#b79cf2", error="#f28b6b",
    ),
    "light": Colors(
        window="#f2f4f7", panel="#ffffff", raised="#e4e8ee", line="#cfd5de", text="#1a202b", muted="#5b6677",
        accent="#0b7a91", on_accent="#ffffff", warning="#9a6200",
        original="#66738a", reconstruction="#0b7a91", residual="#7350c4", error="#c24a24",
    ),
}  # fmt: skip

# A widget picks one of the looks below with setProperty("role", ...).
_STYLE = """
QFrame[role="card"] {{ background: {panel}; border-radius: 10px; }}
QFrame[role="banner"] {{ background: {raised}; border-radius: 6px; border-left: 3px solid {warning}; }}
QFrame[role="popup"] {{ background: {panel}; border: 1px solid {muted}; }}
QFrame[role="switch"] {{ background: {raised}; border-radius: 8px; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="warning"] {{ color: {warning}; }}
QLabel[role="heading"] {{ font-size: 12pt; font-weight: 600; }}
QLabel[role="figure"] {{ font-size: 18pt; }}
QLabel:disabled {{ color: {muted}; }}
QPushButton, QToolButton {{
    background: {raised}; border: 1px solid transparent; border-radius: 6px; padding: 5px 11px; }}
QToolButton {{ background: transparent; padding: 5px 7px; }}
QPushButton:hover, QToolButton:hover, QToolButton:checked {{ background: {line}; }}
QPushButton:checked, QPushButton[role="primary"], QToolButton[role="primary"] {{
    background: {accent}; color: {on_accent}; }}
QPushButton:disabled, QToolButton:disabled {{
    color: {muted}; background: transparent; border-color: {line}; }}
QToolButton:disabled {{ border-color: transparent; }}
QPushButton:focus, QToolButton:focus {{ border-color: {text}; }}
QToolButton::menu-indicator {{ image: none; }}
QSlider {{ min-height: 22px; }}
QSlider::groove:horizontal {{ height: 4px; background: {line}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {accent}; border-radius: 2px; }}
QSlider::sub-page:horizontal:disabled {{ background: {line}; }}
QSlider::handle:horizontal {{
    background: {accent}; width: 18px; margin: -7px 0; border-radius: 9px; }}
QSlider::handle:horizontal:focus {{ background: {text}; }}
QSlider::handle:horizontal:disabled {{ background: {line}; }}
QProgressBar {{
    background: {raised}; border: none; border-radius: 3px; max-height: 6px; color: transparent; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ color: {muted}; padding: 7px 18px; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:focus {{ color: {accent}; }}
QSplitter::handle {{ background: transparent; }}
QAbstractItemView, QPlainTextEdit {{
    background: {panel}; border: 1px solid {line}; border-radius: 6px; }}
QScrollArea {{ border: none; background: transparent; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 8px; }}
QScrollBar:horizontal {{ height: 8px; }}
QScrollBar::handle {{ background: {line}; border-radius: 4px; min-width: 24px; min-height: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QComboBox, QLineEdit {{
    background: {raised}; border: 1px solid transparent; border-radius: 6px; padding: 4px 8px; }}
QAbstractSpinBox QLineEdit {{ background: transparent; padding: 0; }}
QComboBox {{ combobox-popup: 0; }}
QComboBox QAbstractItemView::item {{ border: none; min-height: 26px; padding-left: 4px; }}
QComboBox QAbstractItemView::item:selected {{ background: {accent}; color: {on_accent}; }}
QComboBox:hover {{ background: {line}; }}
QComboBox:focus, QLineEdit:focus {{ border-color: {text}; }}
QComboBox:disabled {{ color: {muted}; background: transparent; border-color: {line}; }}
QComboBox::drop-down {{ border: none; width: 24px; }}
QComboBox::down-arrow {{ image: url(assets:chevron.svg); width: 12px; height: 12px; }}
QComboBox QAbstractItemView {{ border-radius: 0; outline: none; }}
QMenuBar {{ background: {window}; }}
QMenuBar::item {{ background: transparent; padding: 3px 9px; border-radius: 4px; }}
QMenuBar::item:selected {{ background: {line}; }}
QMenu {{ background: {panel}; border: 1px solid {line}; padding: 4px; }}
QMenu::item {{ padding: 5px 22px 5px 12px; border-radius: 4px; }}
QMenu::item:selected {{ background: {accent}; color: {on_accent}; }}
QMenu::item:disabled {{ color: {muted}; }}
QMenu::indicator {{ left: 6px; }}
QMenu::separator {{ background: {line}; height: 1px; margin: 4px 8px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QDialogButtonBox QPushButton {{ min-width: 60px; }}
QDialogButtonBox QPushButton:default:enabled {{ background: {accent}; color: {on_accent}; }}
QMessageBox {{
    messagebox-question-icon: url(assets:icon.svg); messagebox-warning-icon: url(assets:icon.svg); }}
QFileDialog QToolButton {{ padding: 2px; }}
QToolTip {{ background: {raised}; color: {text}; border: 1px solid {line}; padding: 4px; }}
"""


class _Signals(QObject):
    changed = pyqtSignal()


signals = _Signals()
_current = THEMES["dark"]


def colors() -> Colors:
    return _current


def faded(color: str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result


def apply(name: str) -> None:
    global _current
    _current = c = THEMES[name]
    palette = QPalette(QColor(c.raised), QColor(c.window))
    for color, roles in (
        (c.text, (QPalette.WindowText, QPalette.Text, QPalette.ButtonText, QPalette.ToolTipText)),
        (c.panel, (QPalette.Base,)),
        (c.raised, (QPalette.AlternateBase, QPalette.ToolTipBase)),
        (c.accent, (QPalette.Highlight, QPalette.Link)),
        (c.on_accent, (QPalette.HighlightedText,)),
        (c.muted, (QPalette.PlaceholderText,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(color))
    for role in (QPalette.WindowText, QPalette.Text, QPalette.ButtonText):
        palette.setColor(QPalette.Disabled, role, QColor(c.muted))
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if not app.styleSheet():
        app.setStyle("Fusion")
        QDir.addSearchPath("assets", str(ASSETS))
    app.setStyleSheet("")  # Qt takes three times as long to replace one sheet with another
    app.setPalette(palette)
    app.setStyleSheet(_STYLE.format(**asdict(c)))
    signals.changed.emit()
