"""The Speech tab: a Qt-free model (model, timeline, rendering, source, curves) and its views."""
