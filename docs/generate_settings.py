"""Prints the settings reference. `make settings` writes it to settings.md."""

from pydantic.fields import FieldInfo

from fuzzyweb.engine.evaluation.experiments.learners import LEARNERS
from fuzzyweb.engine.methods.method import options_of
from fuzzyweb.engine.model.words import listed

INTRODUCTION = """# Settings

Each setting is listed with its default and, in brackets, the values allowed. `make settings` writes
this page.

- In the launch form, tick a method and open its settings. To try several values, write
  `3, 5, 7` or `3-7`.
- On the command line, write `--set labels=7 --set preset=quick`.
- In Python, write `fit(table, "walm-cc", labels=7, preset="quick")`.
- In the API, write `{"method": "walm-cc", "settings": {"labels": [5, 7]}}`.

A *preset* is a named group of settings. A setting that you give yourself overrides the preset's. An
*evaluation* scores one candidate model on all training rows."""
FEWEST_SHARED = 3  # Fewer settings are quicker to read again than to look up.


def written(value):
    return f"{value:g}" if isinstance(value, float) else str(value)


def allowed(info: FieldInfo):
    if options := options_of(info):
        return ", ".join(f"`{option}`" for option in options)
    bounds = {
        name: getattr(constraint, name)
        for constraint in info.metadata
        for name in ("ge", "gt", "le", "lt")
        if hasattr(constraint, name)
    }
    words = {
        "ge": "{:,.10g}",
        "gt": "over {:,.10g}",
        "le": "to {:,.10g}",
        "lt": "to under {:,.10g}",
    }
    text = " ".join(words[name].format(bound) for name, bound in bounds.items())
    return f"{text} or more" if list(bounds) == ["ge"] else text


def entry(name, info: FieldInfo):
    if info.default is None:
        return f"- `{name}` (empty, or {allowed(info)}). {info.description}"
    return f"- `{name}={written(info.default)}` ({allowed(info)}). {info.description}"


def entries_of(learner):
    return {name: entry(name, info) for name, info in learner.settings.model_fields.items()}


def shared(learner, other):
    return {name for name, _ in entries_of(learner).items() & entries_of(other).items()}


def section(learner, earlier):
    """The settings that a learner shares with one of the `earlier` ones are not listed again."""
    yield f"\n## `{learner.name}`\n"
    entries, presets = entries_of(learner), learner.presets
    relative = max(earlier, key=lambda other: len(shared(learner, other)), default=None)
    if relative and len(inherited := shared(learner, relative)) >= FEWEST_SHARED:
        presets = {} if presets == relative.presets else presets
        yield reference(relative, entries, has_same_presets=presets != learner.presets)
        entries = {name: line for name, line in entries.items() if name not in inherited}
    elif not entries:
        yield "It has no settings."
    if entries:
        yield ""
        yield from entries.values()
    for preset, values in presets.items():
        pairs = (f"`{name}={written(value)}`" for name, value in values.items())
        yield f"\nPreset `{preset}`: {', '.join(pairs)}."


def reference(relative, entries, has_same_presets):
    theirs = entries_of(relative)
    text = f"It has the settings {'and presets ' if has_same_presets else ''}of `{relative.name}`"
    if lacking := [f"`{name}`" for name in theirs if name not in entries]:
        text += f" except {listed(lacking)}"
    return text + ("." if entries.items() <= theirs.items() else ", and these:")


def main():
    learners, lines = list(LEARNERS.values()), [INTRODUCTION]
    for position, learner in enumerate(learners):
        lines += section(learner, learners[:position])
    print("\n".join(lines).replace("\n\n\n", "\n\n"))


if __name__ == "__main__":
    main()
