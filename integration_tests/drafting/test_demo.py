"""`crossfoot demo`, and the three reports that it leaves: as text, and in a real browser."""

import html
import json
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import crossfoot

pytestmark = pytest.mark.stories

MEASURE = """<!doctype html>
<iframe src="{page}" width="{width}" height="800" style="border: 0"></iframe><output></output>
<script>
const frame = document.querySelector("iframe");
frame.onload = () => {{
  const page = frame.contentDocument;
  const box = (element) => element.getBoundingClientRect();
  page.querySelectorAll("details").forEach((fold) => (fold.open = true));
  document.querySelector("output").textContent = JSON.stringify({{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    verdict: [page.querySelector("h1").innerText, box(page.querySelector("h1")).top],
    bars: [...page.querySelector(".charted").querySelectorAll("rect")].map((bar) => [box(bar).left, box(bar).right]),
    broken: [...page.querySelectorAll(".figure")].filter((figure) => figure.getClientRects().length > 1).length,
    fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
  }});
}};
</script>"""


@dataclass
class Story:
    root: Path
    out: str
    pages: list[Path]

    def facts(self, number):
        return json.loads(self.pages[number].with_suffix(".json").read_text())

    def markdown(self, number):
        return self.pages[number].with_suffix(".md").read_text()


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo") / "school"
    # None of the user's own settings may reach the demo.
    settings = {"DBT_TARGET": "production", "CROSSFOOT_NOTIFY": "nonsense"}
    out = crossfoot("demo", root, env=settings).ok().out
    named = out.partition("Open these reports")[2].splitlines()
    return Story(root, out, [Path(line) for line in named if line.endswith("report.html")])


@pytest.fixture
def browser(tmp_path):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("there is no Chromium on PATH")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync allow-file-access-from-files" + " no-sandbox" * (os.geteuid() == 0)
    command = [program, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    return lambda *rest: subprocess.run([*command, *rest], capture_output=True, text=True, check=True).stdout


def test_the_demo_shows_each_command_and_the_storys_figures(story):
    commands = [shlex.split(line)[2] for line in story.out.splitlines() if line.startswith("$ crossfoot")]
    assert " ".join(commands) == (
        "init publish bridge publish exceptions exceptions exceptions signoff "
        "matches matches publish restatements statement"
    )
    said = " ".join(story.out.split())
    for expected in (
        "BLOCKED",
        "The source is gateway payments, and the target is fee collections.",
        "Source total 412 INR 1,946,000.00",
        "After the cut-off -2 INR -7,500.00",
        "Out of scope 1 INR 3,500.00",
        "Missing from the target -2 INR -8,500.00",
        "Unexplained 0 INR 0.00",
        "Target total 409 INR 1,933,500.00",
        "3 exceptions",
        "is accepted by lakshmi.nair",
        "Signed by meera.iyer",
        "campus=west amount_minor INR 484,000.00 INR 491,500.00 INR 7,500.00",
        "Less differences kept in matches INR -118.00",
        "Unexplained INR 0.00",
    ):
        assert expected in said
        said = said.partition(expected)[2]
    assert "not sent" not in story.out
    assert [page.is_file() for page in story.pages] == [True] * 3


def test_the_demo_leaves_a_folder_that_has_files_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert crossfoot("demo", tmp_path).code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_the_blocked_report_explains_the_difference(story):
    text = story.markdown(0)
    assert text.startswith("# Not published: the figures do not reconcile")
    for expected in (
        "Readers see nothing yet",
        "school, business day 14 Sep 2026",
        "**₹8,500.00 is in question, with farah.khan (campus accountant, north).**",
        "2 differences between gateway payments and fee collections",
        "| campus_accountant:north (farah.khan, in fees) | 4 | ₹8,500.00 |",
        "| **Total of gateway payments** | **412** | **₹1,946,000.00** |",
        "Such as receipt_id: E2609149001. The rule takes only fee collections where method",
        "| **Total of fee collections** | **409** | **₹1,933,500.00** |",
        "| campus: north, business date: 2026-09-14 | amount | ₹508,000.00 | ₹499,500.00 | **-₹8,500.00** |",
        "| campus: north, business date: 2026-09-14 | rows | 105 | 103 | **-2** |",
        "fee_collections against gateway_payments · by payment_id) | Yes | campus_accountant | finance_lead |",
        "This run cannot be signed",
    ):
        assert expected in text
    assert "crossfoot signoff " not in text
    assert text.partition("\n## ")[0].count("₹") == 1


def test_the_published_report_gives_what_the_signer_then_signs(story):
    shown, (signoff,) = story.facts(1), story.facts(2)["signoffs"]["shown"]
    assert shown["verdict"] == "Published, with 3 exceptions open"
    (command,) = re.findall(r"(?m)^crossfoot signoff fees 2026-09-14 .*", story.markdown(1))
    assert f"$ {command}\n" in story.out
    figures = [(each["measure"], each["value"]) for each in shown["to_sign"][0]["totals"]]
    assert figures == [("amount_minor", 194_200_000), ("row_count", 411)]
    assert figures == [(each["measure"], each["value"]) for each in signoff["totals"]]
    assert (signoff["person"], signoff["accepted_count"], signoff["open_count"]) == ("meera.iyer", 1, 2)
    assert "second versions" in story.markdown(1)


def test_the_last_report_shows_the_restatement_and_the_trend(story):
    facts, text = story.facts(2), story.markdown(2)
    assert facts["verdict"] == "Published, but a signed period has moved"
    assert "| amount | ₹484,000.00 | ₹491,500.00 | **+₹7,500.00** |" in text
    assert "| Added | receipt id: E2609149002, campus: west, paid on: 2026-09-14, amount: ₹7,500.00 |" in text
    assert "| **Total of fee collections for the business day** | **412** | **₹1,949,500.00** |" in text
    assert "| **Total** | **412** | **₹1,949,500.00** |" in text
    assert "2 of its 30 days have records" in text
    assert f"(../{story.pages[1].parent.name}/report.html)" in text
    assert re.findall(r'href="(\d[^/]+)/', (story.pages[2].parents[1] / "index.html").read_text()) == [
        page.parent.name for page in reversed(story.pages)
    ]
    assert "Accepted by lakshmi.nair: Arrears of last year's bus fee" in text
    assert [(each["period"], each["why"]) for each in facts["to_sign"]][:2] == [
        ("2026-09-14", "restated"),
        ("2026-09-15", "day"),
    ]
    trend = [(run["count"], run["values"][0]["value_minor"]) for run in facts["exceptions"]["trend"]]
    assert trend == [(7, 2_400_000), (3, 1_550_000), (2, 1_000_000)]


def test_a_lost_report_is_rebuilt_as_it_was_although_the_day_has_since_been_signed(story):
    folder = story.pages[1].parent
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder)
    assert str(story.pages[1]) in crossfoot("report", folder.name, cwd=story.root).ok().out
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert crossfoot("report", "../reports", cwd=story.root).code == 2


def measured(browser, tmp_path, page, width):
    (tmp_path / "measure.html").write_text(MEASURE.format(page=page.as_uri(), width=width))
    dom = browser("--dump-dom", (tmp_path / "measure.html").as_uri())
    seen = json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))
    assert (seen["overflow"], seen["broken"], seen["fetched"]) == (0, 0, 0)
    return seen


@pytest.mark.parametrize("width", [320, 750, 1000])
def test_the_longest_report_fits_its_window(story, browser, tmp_path, width):
    assert measured(browser, tmp_path, story.pages[2], width)["verdict"][0].startswith("Published")


@pytest.mark.parametrize("width", [320, 1100])
def test_in_a_browser_the_verdict_is_first_and_the_waterfall_is_to_scale(story, browser, tmp_path, width):
    seen = measured(browser, tmp_path, story.pages[0], width)
    assert seen["verdict"][0].startswith("Not published")
    assert seen["verdict"][1] < 120
    source, late, cash, missing, _, target = seen["bars"]
    joins = [source[1] - late[1], late[0] - cash[0], cash[1] - missing[1], missing[0] - target[1]]
    assert joins == pytest.approx([0] * 4, abs=1)
    # 3,500 of 1,946,000 would be less than a pixel on an axis from zero.
    assert cash[1] - cash[0] > 30
    assert (late[1] - late[0]) / (cash[1] - cash[0]) == pytest.approx(7_500 / 3_500, rel=0.02)


def test_the_printed_report_holds_what_the_screen_folds_away(story, browser, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("there is no pdftotext on PATH")
    browser(f"--print-to-pdf={tmp_path / 'report.pdf'}", story.pages[2].as_uri())
    text = subprocess.run(
        ["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    for expected in ("Published, but a signed period has moved", "1,949,500.00", "Arrears of last year"):
        assert expected in text
    pages = text.split("\f")[:-1]
    assert "Open exceptions\n" in pages[0]
    for number, page in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in page
        assert f"run {story.pages[2].parent.name}" in page
