import shutil

import pytest
from helpers import get_profile_path
from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed, so no page is tried in a browser")

FIND_OVERLAPS_JS = """() => [...document.querySelectorAll('.plot')].filter(plot => plot.offsetParent).flatMap(plot => {
  const frame = plot.getBoundingClientRect();
  const boxes = [...plot.querySelectorAll('span')].map(label => {
    const range = document.createRange(); range.selectNodeContents(label);
    return [label.textContent, range.getBoundingClientRect()];
  });
  const overlaps = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  return boxes
    .filter(([, box], index) => box.right > frame.right + 2 || box.left < frame.left - 2
      || boxes.slice(0, index).some(([, other]) => overlaps(box, other)))
    .map(([text]) => text);
})"""


@pytest.fixture(scope="module")
def open_page():
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        errors = []

        def open_path(path, width=1200, height=800, scripts=True):
            viewport = {"width": width, "height": height}
            page = browser.new_page(viewport=viewport, java_script_enabled=scripts, offline=True)
            page.on("pageerror", errors.append)
            page.on("console", lambda message: errors.append(message.text))
            page.on(
                "request", lambda request: request.url.startswith(("data:", path.as_uri())) or errors.append(request)
            )
            page.goto(path.as_uri())
            return page

        yield open_path
        browser.close()
        assert errors == []


@pytest.mark.parametrize(
    ("example", "athlete"), [("decathlon", None), ("season", None), ("season", "Player 24"), ("decathlon", "Clay")]
)
def test_pages_fit_and_no_label_overlaps_or_is_cut(open_page, example, athlete, request):
    directory = request.getfixturevalue(example)
    page = open_page(get_profile_path(directory, athlete) if athlete else directory / "report.html")
    page.evaluate("document.fonts.ready")
    for width in (1200, 1500, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(FIND_OVERLAPS_JS) == [], width


def test_first_screen_of_a_phone_holds_the_opening_and_the_first_name(open_page, season):
    page = open_page(season / "report.html", 360, 640)
    for selector in ("#summary .lead", "#attention td"):
        box = page.locator(selector).first.bounding_box()
        assert box["y"] + box["height"] <= 640


def test_squad_table_is_not_clipped_on_a_wide_screen(open_page, season):
    container = open_page(season / "report.html", 1500).locator("#results .scroll")
    assert container.evaluate("element => element.scrollWidth <= element.clientWidth")


def test_sorting_and_searching(open_page, decathlon):
    page = open_page(decathlon / "report.html")
    table = page.locator("table.grid").first
    names = table.locator("tbody").first.locator("tr:visible td:first-child")
    table.get_by_role("button", name="1500 m").click()
    assert names.first.inner_text() == "MARTINEAU"
    table.get_by_role("button", name="1500 m").click()
    assert names.first.inner_text() == "Korkizoglou"
    page.get_by_role("searchbox").first.fill("sebr")
    assert sorted(names.all_inner_texts()) == ["SEBRLE", "Sebrle"]


def test_name_opens_the_athletes_details_without_hidden_metrics(open_page, season):
    page = open_page(season / "report.html")
    page.locator("#results").get_by_role("link", name="Player 24").click()
    dialog = page.get_by_role("dialog")
    assert "We will retest your jumps" in dialog.inner_text()
    assert "Body fat" not in dialog.inner_text()
    dialog.get_by_role("button", name="Close").click()
    assert dialog.count() == 0


def test_slider_contents_and_names_on_hover(open_page, decathlon):
    page = open_page(decathlon / "report.html")
    assert page.locator(".slider .title:visible").all_inner_texts() == ["3 components: 64%"]
    page.get_by_role("slider").fill("9")
    assert page.locator(".slider .title:visible").all_inner_texts() == ["10 components: 100%"]
    links = page.locator("nav a").all()
    assert len(links) > 10
    assert all(page.locator(link.get_attribute("href")).count() == 1 for link in links)
    page.locator('#summary i[title="Karpov"]').hover()
    assert page.evaluate("[...document.querySelectorAll(':hover')].pop().title") == "Karpov"


def test_everything_is_there_with_scripts_off(open_page, decathlon):
    page = open_page(decathlon / "report.html", scripts=False)
    assert page.locator(".slider .title:visible").count() == 10
    assert page.locator("table.grid").first.locator("tbody").first.locator("tr").count() == 41
    assert page.locator("input").count() == 0
