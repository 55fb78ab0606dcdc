"""The page of `check --format html`, in Chromium."""

import os
import random
import sys
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from checking import make_baseline  # noqa: E402
from support import NUMERIC, Featcol, make_csv, make_spec  # noqa: E402

FLAGS = """headless disable-gpu disable-dev-shm-usage disable-quic no-first-run disable-sync
    disable-background-networking disable-component-update window-size=1200,900"""


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    # Chromium's sandbox refuses to start as root, as in a container.
    for flag in FLAGS.split() + ["no-sandbox"] * (os.getuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as driver:
        yield driver


@pytest.fixture
def show(browser, tmp_path):
    """Opens the report on today's cells, against a baseline if there are earlier ones."""
    featcol = Featcol(tmp_path)

    def open_report(columns, today, earlier=None, *args, name="today.csv"):
        spec = make_spec(columns, "sparse")
        featcol.write("spec.json", spec)
        if earlier is not None:
            make_baseline(featcol, spec, make_csv(**earlier))
            args += ("--baseline=baseline.json", "--max-drift=0.2")
        featcol.write(name, make_csv(**today))
        page = featcol("check", "spec.json", "--data", name, "-fhtml", *args).stdout
        browser.get(featcol.write("report.html", page).as_uri())
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
        assert browser.get_log("browser") == []

    return open_report


def find(within, selector):
    return within.find_elements(By.CSS_SELECTOR, selector)


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
    return browser.execute_script(script, selector)


def is_visible(browser, element):
    return browser.execute_script("return arguments[0].checkVisibility()", element)


def overflows(browser):
    return browser.execute_script("return document.documentElement.scrollWidth > innerWidth")


def test_findings_come_first_and_then_the_worst_drift(browser, show):
    same = ["x", "y"] * 500
    words = {"type": "vocabulary", "vocabulary_list": ["x", "y"]}
    today = {"calm": same, "some": ["x"] * 800 + ["y"] * 200, "stuck": ["y"] * 1000}
    show(dict.fromkeys(today, words), today, dict.fromkeys(today, same))
    assert browser.title == "featcol check failed"
    assert texts(browser, "summary .name") == ["stuck", "some", "calm"]
    findings = find(browser, ".finding")
    assert len(findings) == 2 and '"y" 50% to 100%' in findings[1].text
    assert findings[-1].rect["y"] < find(browser, ".rates")[0].rect["y"]

    _, some, calm = find(browser, ".rates details")
    assert [row.text.split() for row in find(some, "tr")] == [
        ["x", "50%", "80%"],
        ["y", "50%", "20%"],
    ]
    widths = [bar.rect["width"] for bar in find(some, "td i")]
    assert [width / widths[1] for width in widths] == pytest.approx(
        [5 / 8, 1, 5 / 8, 2 / 8], abs=0.02
    )
    then, now = (path.rect["height"] for path in find(some, "path"))
    assert then / now == pytest.approx(5 / 8, abs=0.03)

    assert not is_visible(browser, find(calm, "table")[0])
    find(calm, "summary")[0].click()
    assert is_visible(browser, find(calm, "table")[0])


def test_it_needs_no_baseline(browser, show):
    show({"n": NUMERIC | {"fill": 0}}, {"n": [1, 1, 2, ""]}, None, "--max-missing=0.1")
    assert texts(browser, ".over") == ["25%"] and texts(browser, "th") == ["1", "2", "missing"]
    assert find(browser, ".then") == []


def test_users_text_stays_text(browser, show):
    markup = ["<b id=made>", "</table></details><h1>x", "&amp;<!--", "'><i id=made>", "w" * 150]
    name = "<u id=made>" + "n" * 200
    column = {"type": "vocabulary", "key": "a", "vocabulary_list": markup}
    show({name: column}, {"a": markup[:1] * 500}, {"a": markup * 100}, name="<s id=made>.csv")
    assert find(browser, "#made, script, img, a") == [] and len(find(browser, "h1")) == 1
    assert texts(browser, "th") == markup and texts(browser, "summary .name") == [name]
    assert '"<b id=made>" 20% to 100%' in texts(browser, ".finding")[0]
    assert "<s id=made>.csv" in texts(browser, "h2")[0] and not overflows(browser)


def test_500_columns_are_a_line_each(browser, show):
    chance = random.Random(1)

    def cells(shifted):
        means = {f"c{n}": 9 if n in shifted else 0 for n in range(500)}
        return {
            name: [round(chance.gauss(mean, 1), 2) for _ in range(400)]
            for name, mean in means.items()
        }

    show({"c{0..499}": NUMERIC}, cells(range(400, 450)), cells([]))
    names = texts(browser, "summary .name")
    assert len(names) == 500 and set(names[:50]) == {f"c{n}" for n in range(400, 450)}
    findings = find(browser, ".error")
    assert len(findings) == 50 and sum(is_visible(browser, each) for each in findings) == 12
    assert texts(browser, "body > details > summary") == ["38 more errors"]
    assert find(browser, ".rates")[0].rect["y"] < 1200
    assert find(browser, "body")[0].rect["height"] < 500 * 50 and not overflows(browser)
