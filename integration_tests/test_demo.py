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
        "init publish bridge publish exceptions exceptions exceptions signoff publish restatements"
    )
    said = " ".join(story.out.split())
    for expected in (
        "BLOCKED",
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
        "ledger_matches_gateway found 2 differences: ₹8,500.00 is open with farah.khan",
        "| **Source total: gateway_payments** | **412** | **₹1,946,000.00** |",
        "| **Target total: fee_collections** | **409** | **₹1,933,500.00** |",
        "| campus: north, business_date: 2026-09-14 | amount | ₹508,000.00 | ₹499,500.00 | **-₹8,500.00** |",
        "| campus: north, business_date: 2026-09-14 | rows | 105 | 103 | **-2** |",
        "fee_collections against gateway_payments · by payment_id) | Yes | campus_accountant | finance_lead |",
        "This run cannot be signed",
    ):
        assert expected in text
    assert "crossfoot signoff " not in text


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
    assert "| Added | receipt_id: E2609149002" in text
    assert "Accepted by lakshmi.nair: Arrears of last year's bus fee" in text
    assert [(each["period"], each["why"]) for each in facts["to_sign"]][:2] == [
        ("2026-09-14", "restated"),
        ("2026-09-15", "day"),
    ]
    trend = [(run["count"], run["values"][0]["value_minor"]) for run in facts["exceptions"]["trend"]]
    assert trend == [(7, 3_250_000), (3, 1_550_000), (2, 1_000_000)]


def test_a_lost_report_is_rebuilt_as_it_was_although_the_day_has_since_been_signed(story):
    folder = story.pages[1].parent
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder)
    assert str(story.pages[1]) in crossfoot("report", folder.name, cwd=story.root).ok().out
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert crossfoot("report", "../reports", cwd=story.root).code == 2


@pytest.mark.parametrize("width", [360, 1100])
def test_in_a_browser_the_verdict_is_first_and_the_waterfall_is_to_scale(story, browser, tmp_path, width):
    (tmp_path / "measure.html").write_text(MEASURE.format(page=story.pages[0].as_uri(), width=width))
    dom = browser("--dump-dom", (tmp_path / "measure.html").as_uri())
    seen = json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))
    assert (seen["overflow"], seen["fetched"]) == (0, 0)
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
