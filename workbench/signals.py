import signal


def ending_signals() -> list[signal.Signals]:
    """Ctrl-C, a kill and a closed terminal, except any that whoever started us ignores, as nohup does."""
    known = (it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP"))
    return [it for it in known if signal.getsignal(it) != signal.SIG_IGN]
