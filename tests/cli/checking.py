"""What the tests of `featcol check` share."""

import json


def check(featcol, *args, **options):
    """The report of `check --format json`, with the exit status as its "status"."""
    result = featcol("check", "--format", "json", *args, **options)
    assert result.stderr == ""
    report = json.loads(result.stdout)
    assert report["ok"] == (result.status == 0)
    for diagnostic in report["diagnostics"]:
        assert diagnostic["message"] and diagnostic["suggestion"]
    return report | {"status": result.status}


def check_spec(featcol, spec, *args, **options):
    return check(featcol, featcol.write("spec.json", spec).name, *args, **options)


def codes(report):
    return [diagnostic["code"] for diagnostic in report["diagnostics"]]


def messages(report):
    return [diagnostic["message"] for diagnostic in report["diagnostics"]]
