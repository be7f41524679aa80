"""The book's front matter says what its lessons say. website/tests checks the built site."""

import re

import pytest
from book import NUMBER, ROOT, lessons, parts
from lesson_map import nearest_needs
from links import Links

from scratchmle.course.track import TRACK

TUTORIALS = ROOT / "tutorials"
BOOK = lessons()
ORDER = [lesson.number for lesson in BOOK]
each_lesson = pytest.mark.parametrize("lesson", BOOK, ids=ORDER)


def rows(page):
    text = (TUTORIALS / page).read_text("utf-8")
    lines = re.findall(r"^\|(.*)\|$", text, re.MULTILINE)
    return [[cell.strip() for cell in line.split("|")] for line in lines]


def numbers_of(file_names):
    return [lesson.number for lesson in BOOK if lesson.script.name in file_names]


@each_lesson
def test_a_lesson_is_numbered_as_its_file_and_needs_only_earlier_ones(lesson):
    assert lesson.script.name.lstrip("0").startswith(f"{lesson.number}_")
    assert set(lesson.needs) <= set(ORDER[: ORDER.index(lesson.number)])
    assert lesson.needs or lesson.number == "1"


@each_lesson
def test_the_list_gives_each_lessons_title_and_needs(lesson):
    link = f"[{lesson.title}]({lesson.script.name})"
    (row,) = [row for row in rows("README.md") if link in row]
    assert (row[0], row[-1]) == (lesson.number, ", ".join(lesson.needs))


def test_the_parts_hold_each_lesson_once_and_in_order():
    assert [lesson for part in parts(BOOK).values() for lesson in part] == BOOK


@each_lesson
def test_a_lesson_links_to_the_exercises_that_follow_it(lesson):
    text = (ROOT / lesson.script).read_text("utf-8")
    (paragraph,) = re.findall(r"^# \*\*Exercises:.*\n(?:# .+\n)*", text, re.MULTILINE)
    for exercise in TRACK.values():
        if lesson.script.name in exercise.lessons:
            assert f"(exercises/{exercise.file})" in paragraph


def test_the_list_of_exercises_names_their_lessons():
    for exercise in TRACK.values():
        (row,) = [row for row in rows("README.md") if exercise.file in row[1]]
        assert row[-1] == ", ".join(numbers_of(exercise.lessons))


def test_the_plan_for_a_term_sets_everything_after_what_it_needs():
    taught, practised = [], []
    for week, numbers, exercises, _ in rows("teaching.md"):
        if week.isdigit():
            taught += re.findall(NUMBER, numbers)
            for number in map(int, re.findall(r"\d+", exercises)):
                assert set(numbers_of(TRACK[number].lessons)) <= set(taught)
                assert set(TRACK[number].imports) <= set(practised)
                practised.append(number)
    assert taught == ORDER
    assert sorted(practised) == list(TRACK)


def test_the_map_leaves_out_only_a_need_that_another_implies():
    needs = {"1": [], "2": ["1"], "3": ["1", "2"], "4": ["1"], "5": ["1", "3", "4"]}
    book = [BOOK[0]._replace(number=key, needs=value) for key, value in needs.items()]
    assert nearest_needs(book) == needs | {"3": ["2"], "5": ["3", "4"]}


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("[a](01_likelihood.py#top)", "[a](01_likelihood.ipynb#top)"),
        ("[`a`](exercises/ex01_coin.py)", "[`a`](exercises/ex01_coin.py.md)"),
        ("[a](data)", "[a](data/README.md)"),
        ("`models/ridge.py`", "[`models/ridge.py`](../scratchmle/models/ridge.py.md)"),
        ("[a](missing.py)", None),
        ("[`models/ridge.py`](https://example.org)", None),
        ("```\n[a](01_likelihood.py)\n```", None),
    ],
)
def test_a_link_to_a_file_leads_to_its_page(written, shown):
    assert Links().rewrite(written, BOOK[0].script) == (shown or written)
