import logging

# It would tell the terminal of each font weight that is missing, and of its own cache.
logging.getLogger("matplotlib").setLevel(logging.ERROR)
