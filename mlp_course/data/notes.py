"""Tell the user what was done with their data, where that is no reason to stop."""

import logging

LOGGER = logging.getLogger("mlp_course")


def note(message: str) -> None:
    """Python prints this to standard error, unless the program has set up its own logging."""
    LOGGER.warning("%s", message)
