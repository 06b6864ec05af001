"""The output formats, by the name that `--output-format` takes."""

from collections.abc import Callable, Sequence
from importlib import import_module

from consistency_lint.findings import Report

# Each names the module that has its `render_<name>`. Only the one in use is imported.
FORMATS = {
    "text": "text",
    "concise": "text",
    "json": "as_json",
    "github": "github",
    "sarif": "sarif",
    "gitlab": "gitlab",
}


def render(report: Report, name: str, colour: bool, failures: Sequence[str] = ()) -> str:
    """`failures` say why the run did not complete. The formats for people leave them to standard error."""
    renderer: Callable[[Report, bool, Sequence[str]], str]
    renderer = getattr(import_module(f"consistency_lint.report.{FORMATS[name]}"), f"render_{name}")
    return str(renderer(report, colour, failures))
