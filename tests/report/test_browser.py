"""Finding one's way in the report, as a reviewer would."""

import re

import pytest

from freshsolve import study
from freshsolve.loading import load
from tests.report.studies import expect, first_problem, shipped, untidy
from tests.support import scripted
from tests.support.project import claim, family

pytestmark = pytest.mark.browser

SUM_OF_MARKS = """cells => cells.reduce(
    (sum, cell) => sum + (cell.cellIndex === 1 ? 1 : -1) * cell.dataset.value * cell.dataset.weight, 0)"""


def test_a_problem_takes_the_focus_and_opens_on_a_set_that_moved(project, page, show):
    found = show(project.run()).claim("loss").estimate
    page.get_by_text("See the problems").click()
    expect(page.locator("#found h3").first).to_have_text(f"Worse ({found.down})")
    page.locator("#found ul").first.locator("a").last.click()  # only one of its two sets moved
    expect(page.locator(".sum b")).to_have_text("-0.500")
    expect(page.locator("#view h2")).to_be_focused()
    expect(page.locator("#view h2")).to_be_in_viewport()
    expect(page.locator(".card b").first).to_be_in_viewport()
    assert page.locator(".card b").all_inner_texts()[:3] == ["aggregate", "no_candidate", "Candidate 1"]
    assert page.locator(".card .badge").all_inner_texts()[:2] == ["wrong", "right"]

    before = page.locator(".card .text").first.evaluate("text => getComputedStyle(text).maxHeight")
    page.get_by_role("button", name="Enlarge").first.click()
    assert page.locator(".card").first.bounding_box()["width"] == page.locator(".cards").first.bounding_box()["width"]
    assert (before, page.locator(".card .text").first.evaluate("text => getComputedStyle(text).maxHeight")) == (
        "420px",
        "640px",
    )


def test_back_and_reload_keep_the_place(project, page, show):
    show(project.run(problems=40))
    page.locator("#numbers").get_by_role("link", name="loss").click()
    last = page.locator(".rows a").last
    name = last.locator("b").inner_text().split()[1]
    last.click()
    page.get_by_role("link", name="c0-1").click()
    expect(page.locator("#set")).to_be_focused()
    page.reload()
    expect(page.locator("#view h2")).to_have_text(f"Problem {name} of toy")
    expect(page.locator("#set")).to_have_text("Set c0-1: no candidate right")
    page.go_back()
    page.go_back()
    expect(last).to_be_focused()
    expect(last).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#numbers").get_by_role("link", name="loss")).to_be_in_viewport()
    page.get_by_role("link", name="Problems", exact=True).click()
    page.get_by_role("link", name="Checks", exact=True).click()
    expect(page.locator("#checks h2")).to_be_in_viewport()
    page.goto(page.url.partition("#")[0] + "#benchmark=toy&problem=999")
    expect(page.locator("#view h2")).to_have_text("This report has nothing at that address")


def test_problems_are_searched_by_text_and_by_id(project, page, show):
    show(project.run(), "#problems")
    page.get_by_label("Search").fill("SECRET 13?")
    expect(page.locator(".rows a")).to_have_text([f"toy 13 {scripted.question(13)}"])
    page.get_by_label("Search").fill("2")
    page.wait_for_url("**/*search=2")
    page.reload()
    expect(page.locator(".rows b")).to_have_text([f"toy {n}" for n in (2, 12, 20, 21, 22, 23)])
    page.get_by_label("Search").fill("no such words")
    expect(page.locator("#found")).to_have_text("No problem matches.")


@pytest.mark.parametrize(
    ("name", "claim_id", "words"),
    [
        ("paper/extraction", "candidates-c0-untruncated", "left out: aggregate was cut off"),
        ("paper/intervention", "steering", "matches an injected value"),
        ("efficient", "all-wrong-loss", "The fresh solves of no_candidate"),
        ("debate", "overall", "Round by round: the candidates' vote"),
        ("genselect", "beats-chance", "It picked candidate"),
        ("weighted", "score-beats-chance", "logprob -0."),
    ],
)
def test_the_marks_on_screen_add_up_to_the_listed_value(project, page, show, name, claim_id, words):
    results = show(shipped(project, name), f"#claim={claim_id}")
    problems, read = results.evidence.tables.problems, ""
    for row, value in results.claim(claim_id).estimate.values.items():
        benchmark, problem = problems.loc[row, ["benchmark", "problem_id"]]
        listed = page.locator(".rows a", has_text=f"{benchmark} {problem} ")
        assert listed.locator(".value").inner_text() == f"{value + 0:+.3f}"
        listed.click()
        expect(page.locator(".sum b")).to_have_text(f"{value + 0:+.3f}")
        assert page.locator(".marks [data-value]").evaluate_all(SUM_OF_MARKS) == pytest.approx(value, abs=1e-9)
        read += page.locator("#view").inner_text()
        page.go_back()
    assert words in read


def test_counts_and_failed_checks_lead_to_their_outputs(project, page, show):
    project.script = untidy
    results = show(project.run(problems=4, limits={"flip_rate": 0.01, "no_answer": 0.01}))
    counts = page.locator("#numbers a[href^='#outputs']")
    assert counts.count() >= 10
    for number in range(counts.count()):
        count = counts.nth(number).inner_text()
        counts.nth(number).click()
        expect(page.locator("#found h3")).to_contain_text(f"({count})")
        page.go_back()
    failed = {check.id: check.message for check in results.checks if check.status == "fail"}
    for name in ("extraction/flip-rate/aggregate", "extraction/no-answer/pool", "truncation/trunc_noans/pool"):
        page.locator(".checks li", has=page.get_by_text(name, exact=True)).get_by_role("link").click()
        expect(page.locator(".rows a")).to_have_count(int(failed[name].split()[0]))
        page.locator(".rows a").last.click()
        expect(page.locator(".asked")).to_be_focused()
        expect(page.locator(".asked b")).to_be_in_viewport()
        told = {"aggregate": "final answer:", "no-answer": "No answer could be read", "noans": "it was cut off first"}
        expect(page.locator(".asked header")).to_contain_text(next(told[part] for part in told if part in name))
        page.go_back()
        page.go_back()
    page.get_by_role("link", name="Outputs", exact=True).click()
    page.get_by_label("Show").select_option("capped")
    page.get_by_label("Written by").select_option("pool")
    expect(page.locator(".rows a")).to_have_count(int(results.evidence.tables.pool["capped"].sum()))


def test_a_print_has_every_column_the_closed_sections_and_the_open_problem(project, page, show):
    arms = [{"name": "rsa", "rounds": {"count": 2, "calls": "each"}}, {"name": "fresh", "control_for": "rsa"}]
    published = {"effect": -0.3, "p": 0.01}
    claims = {"a-claim-with-a-long-name": claim(contrast="rsa - fresh", exclude="truncated", published=published)}
    show(project.run(problems=3, arms=arms, families=family(**claims, other=claim(contrast="fresh - rsa"))))
    first_problem(page)
    closed = page.locator("details:not([open])").count()
    page.evaluate("""addEventListener("beforeprint", () => {
        window.printed = [document.querySelectorAll("details:not([open])").length,
                          document.querySelector(".card").querySelectorAll(".text").length] })""")
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("printed") == [0, 8]
    assert page.locator("details:not([open])").count() == closed > 0

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 960})  # A4 within its margins
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    for part in ("#findings", "#view h2", ".checks li >> nth=-1", "td:text-is('inconclusive') >> nth=0"):
        expect(page.locator(part)).to_be_visible()
    assert page.locator("td, th").evaluate_all("cells => cells.every(c => c.getBoundingClientRect().right <= 681)")
    assert page.locator(".text, .scroll").evaluate_all(
        "all => all.every(one => one.scrollHeight <= one.clientHeight + 1)"
    )


def test_the_page_follows_the_dark_theme(project, page, show):
    show(project.run(problems=3))

    def brightness(name):
        return int(re.search(r"\d+", page.evaluate(f"getComputedStyle(document.body).{name}"))[0])

    assert brightness("color") < 60 < 200 < brightness("backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert brightness("backgroundColor") < 60 < 200 < brightness("color")


def test_a_trial_says_so_and_shows_its_outputs(project, page, show):
    ((_, results),) = study.run_specs([load(project.spec(), limit=2)], project.out)
    show(results)
    expect(page.get_by_text("This is a trial on 2 problems")).to_be_in_viewport()
    expect(page.locator("#findings")).to_contain_text("A trial has no verdicts.")
    first_problem(page)
    expect(page.locator(".card").first).to_contain_text("On problem 0")


def test_the_index_leads_to_each_study(project, page):
    for name in ("one", "two"):
        study.publish(project.run(name=name, title=name, problems=2, families={}), project.out)
    page.goto((project.out / "index.html").as_uri())
    page.get_by_role("link", name="two").click()
    expect(page.locator("h1")).to_have_text("two")
