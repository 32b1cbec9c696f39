class StartupError(Exception):
    """Something the operator can mend. The command line prints the message without a traceback."""
