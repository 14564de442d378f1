"""Name flags or columns where a message names Python's arguments."""

import re

from ...core.settings.declarations import SETTINGS, VOLLEY_SETTINGS

_NAMES = "|".join([*SETTINGS, *VOLLEY_SETTINGS])
_CALLS = {"forget()": "the sidebar's Keep Keys", " (rethrow)": ""}
_PYTHON = re.compile(
    r'"[^"]*"'  # the user's own names stay as they are
    # A single word, as in a file called "set (source).blend", is never an argument.
    rf"|\((?=\w*[_=])(?P<name>{_NAMES})(?:=(?P<value>[^)]*))?\)"
    rf"|{'|'.join(map(re.escape, _CALLS))}"
)


def flag_for(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def reworded(message: str, for_list: bool) -> str:
    """Return the message with "(ease=3)" as "(--ease 3)" or, for a list, "(column ease: 3)"."""

    def reword(match: re.Match[str]) -> str:
        name, value = match["name"], match["value"]
        if name is None:
            return _CALLS.get(match[0], match[0])
        if not for_list:
            return (
                f"({flag_for(name)})" if value in (None, "True") else f"({flag_for(name)} {value})"
            )
        return f"(column {name}: {value.replace('True', 'yes')})" if value else match[0]

    return _PYTHON.sub(reword, message)
