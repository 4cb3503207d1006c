"""The one exception that users are meant to see, and the warning."""

from pydantic import ValidationError


class InputError(ValueError):
    """A file, setting or model that cannot be used. The message names the cause in plain words."""


class FitWarning(UserWarning):
    """One of a fit's notes."""


def plain_message(error: ValidationError) -> str:
    """The most telling of pydantic's complaints, as a sentence."""
    problems = error.errors()
    for problem in problems:
        if problem["type"] == "value_error":
            return str(problem["ctx"]["error"])
    place = ".".join(map(str, problems[0]["loc"]))
    return f"{place}: {problems[0]['msg'].replace('Input should', 'must')}."
