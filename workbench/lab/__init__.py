"""The Speech tab's panes for looking inside the codec and for judging it by ear."""
