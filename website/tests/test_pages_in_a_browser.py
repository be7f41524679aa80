"""The built pages, as a phone with no network shows them."""

import base64
import io
import re

import pytest
from book import ROOT, lessons
from PIL import Image

SCRIPTS = [path for lesson in lessons() for path in (lesson.script, lesson.solutions)]
DOCUMENTS = [*ROOT.glob("docs/*.md"), *ROOT.glob("tutorials/*.md"), ROOT / "README.md"]
OTHERS = [
    *(path.relative_to(ROOT).with_suffix("").as_posix() for path in sorted(DOCUMENTS)),
    "index",
    "api/index",
    "api/scratchmle.ZeroInflatedPoissonRegression",
    "tutorials/exercises/ex03_logistic.py",
]

FAULTS = """async () => {
    await document.fonts.ready;
    const all = selector => [...document.querySelectorAll(selector)];
    const prose = document.querySelector("article").cloneNode(true);
    prose.querySelectorAll("pre, code, math").forEach(node => node.remove());
    const page = document.documentElement;
    return {
        "sideways scrolling": page.scrollWidth > page.clientWidth,
        "broken images": all("img").filter(image => !image.naturalWidth).length,
        "empty formulas": all(".formula").filter(
            node => !node.querySelector("math")?.getBoundingClientRect().width).length,
        "raw TeX": prose.textContent.match(/.{0,30}(\\$\\$|\\\\[a-z]{2,}|[_^]\\{).{0,30}/g),
    };
}"""
FONT_IS_LOADED = "[...document.fonts].some(font => font.status == 'loaded')"


def open_page(phone, path):
    phone.goto(path.as_uri())
    assert not {name: found for name, found in phone.evaluate(FAULTS).items() if found}


@pytest.mark.parametrize("name", OTHERS)
def test_a_page_fits_and_is_whole(name, phone, site):
    open_page(phone, site / f"{name}.html")


@pytest.mark.parametrize("script", SCRIPTS, ids=str)
def test_a_lesson_has_its_formulas_figures_and_animations(script, phone, site):
    open_page(phone, site / script.with_suffix(".html"))
    source = (ROOT / script).read_text("utf-8")
    displays = len(re.findall(r"^# +\$\$$", source, re.MULTILINE)) // 2
    assert phone.locator("math[display=block]").count() >= displays
    if displays:
        assert phone.evaluate(FONT_IS_LOADED)
    assert not phone.locator(".output.stderr, .output.traceback").count()

    if "course.billionaires(" in source and phone.locator(".tag_no-data").count():
        assert phone.get_by_text("shown without its output").is_visible()
        return
    assert phone.locator(".cell_output pre").count()
    figures = len(re.findall(r"^course\.show\(", source, re.MULTILINE))
    assert phone.locator(".cell_output img[src$='.png']").count() >= figures
    animations = phone.locator("img[src^='data:image/gif']").all()
    assert len(animations) == source.count("course.play(")
    for animation in animations:
        gif = base64.b64decode(animation.get_attribute("src").partition(",")[2])
        assert Image.open(io.BytesIO(gif)).n_frames > 1


def test_a_fraction_is_stacked(phone, site):
    open_page(phone, site / "tutorials/01_likelihood.html")
    parts = phone.locator("math[display=block] mfrac").first.locator("> *").all()
    above, below = (part.bounding_box() for part in parts)
    assert above["y"] + above["height"] <= below["y"]


@pytest.mark.parametrize(
    ("words", "page"),
    [("sandwich", "09_wrong_model"), ("RidgeRegression", "scratchmle.RidgeRegression")],
)
def test_the_search_finds_lessons_and_names(words, page, phone, site):
    phone.goto(f"{(site / 'search.html').as_uri()}?q={words}")
    phone.get_by_text("Search finished").wait_for()
    assert phone.locator(f"#search-results a[href*='{page}.html']").count()


def test_the_reference_leads_to_the_line_of_source(phone, site):
    open_page(phone, site / "api/scratchmle.RidgeRegression.html")
    phone.locator("[id='scratchmle.RidgeRegression.fit']").get_by_text(
        "[source]"
    ).click()
    assert "def fit(" in phone.locator(":target").inner_text()
