"""Fills in each case's `text`, or what it `raises`, with Jinja as `transformers` sets it up.

Needs jinja2.
"""

import json
from datetime import datetime
from pathlib import Path

from jinja2.sandbox import ImmutableSandboxedEnvironment


def tojson(value, ensure_ascii=False, indent=None, separators=None, sort_keys=False):
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


environment = ImmutableSandboxedEnvironment(
    trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
)
environment.filters["tojson"] = tojson
environment.globals["strftime_now"] = datetime(2027, 1, 3, 15, 4, 5, 678).strftime

here = Path(__file__).parent
request = json.loads((here / "request.json").read_text())
variables = {"messages": request["messages"], "tools": None, **request["chat_template_kwargs"]}
cases = [json.loads(line) for line in (here / "cases.jsonl").open()]
with (here / "cases.jsonl").open("w") as out:
    for case in cases:
        case.pop("raises", None)
        try:
            case["text"] = environment.from_string(case["template"]).render(variables)
        except Exception as error:
            case["text"] = None
            case["raises"] = f"{type(error).__name__}: {error}"
        print(json.dumps(case), file=out)
