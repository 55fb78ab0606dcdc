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


def entry(report):
    """What the report says of its one file."""
    (only,) = report["data"]
    return only


def named(report, code):
    """The columns, fields or outputs that have a finding of that code."""
    found = [each for each in report["diagnostics"] if each["code"] == code]
    return sorted(each["message"].split('"')[1] for each in found)


def make_baseline(featcol, spec, rows, *args):
    """Writes spec.json, before.csv and baseline.json, and gives the last."""
    report = check_spec(featcol, spec, "--data", featcol.write("before.csv", rows).name, *args)
    assert report.pop("status") == 0
    featcol.write("baseline.json", report)
    return report


def check_drift(featcol, rows, *args, spec="spec.json"):
    data = featcol.write("today.csv", rows).name
    return check(featcol, spec, "--data", data, "--baseline", "baseline.json", *args)
