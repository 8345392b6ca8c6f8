"""Each kind of test: what is chosen on the page is what is stored."""

import json

from playwright.sync_api import expect

from tests.listener.studies import MARKUP

COMMENT = f'a&b+c% a,"b"\n=1+1 ü 音 שלום 🎻 {MARKUP}'


def press(listener, *keys):
    for key in keys:
        listener.page.keyboard.press(key)


def play_by_key(listener, heard=1):
    expect(listener.page.locator(".play:disabled")).to_have_count(0)
    press(listener, "Space")
    expect(listener.page.locator(".transport.heard")).to_have_count(heard)


def test_nothing_goes_on_without_listening_and_answering(visit, site):
    listener = visit("rating")
    listener.sees("Trial 1 of 1")
    press(listener, "7", "Enter")
    expect(listener.page.locator("input:checked, input:enabled")).to_have_count(0)
    listener.listen()
    listener.choose(0)
    listener.choose(-3, 1)
    expect(listener.button("Next")).to_be_disabled()
    expect(listener.page.get_by_text("Still to answer: liking")).to_be_visible()
    expect(listener.page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not set yet")
    press(listener, "Enter")
    expect(listener.page.get_by_role("slider")).to_be_focused()
    press(listener, "Enter")
    assert site.values("rating") == []

    listener.page.get_by_role("slider").click()  # on the hidden thumb, which does not move
    listener.go_on()
    listener.sees("Thank you")
    assert site.values("rating") == [0, -3, 50]


def test_ratings_by_keyboard_alone(visit, site):
    listener = visit("rating")
    listener.sees("Trial 1 of 1")
    listener.page.clock.install()
    listener.page.clock.pause_at(2**32)  # however slow this machine, the keys follow each other at once
    play_by_key(listener)
    press(listener, "1", "0", "-", "2", "Tab", "End", "ArrowLeft", "Enter")
    listener.page.clock.resume()
    listener.sees("Thank you")
    assert site.values("rating") == [10, -2, 99]


def test_each_question_plays_its_own_clip_and_unlocks_by_it(visit, site):
    listener = visit("registers", record=True)
    listener.sees("Trial 1 of 1")
    play_by_key(listener)
    expect(listener.page.locator("fieldset:disabled")).to_have_count(1)
    press(listener, "3", "2")
    play_by_key(listener, heard=2)
    press(listener, "1", "Enter")
    listener.sees("Thank you")
    assert [round(sound.pitch, -1) for sound in listener.recording().sounds()] == [300, 320]
    assert [(row["question"], row["number"]) for row in site.answers("registers")] == [("low", 3), ("high", 1)]


def test_categories_ask_one_term_per_block_with_the_term_at_the_top(visit, site):
    listener, tops = visit("categories"), {}
    while listener.reach_trial():
        listener.listen()
        names = listener.page.locator(".tile").all_text_contents()
        tops[listener.page.inner_text("legend")] = (names[0], names[-1], len(names))
        listener.choose(9 if "Bright" in names[-1] else 2)
        listener.go_on()
    assert tops == {"Dark – Bright": ("1 Dark", "9 Bright", 9), "Warm": ("1 Not at all", "9 Extremely", 9)}
    assert {row["question"]: row["number"] for row in site.answers("categories")} == {"bright": 9, "warm": 2}


def test_terms_need_a_mark_or_an_explicit_none(visit, site):
    listener = visit("terms")
    listener.listen()
    expect(listener.button("Next")).to_be_disabled()
    listener.page.get_by_role("checkbox", name="Bright 明亮").check()
    listener.page.get_by_label("None of these").check()
    expect(listener.page.locator(":checked")).to_have_count(1)
    listener.go_on()
    listener.sees("Thank you")
    assert site.values("terms") == [""]


def test_hundreds_of_terms_are_found_in_either_language(visit, site):
    listener = visit("hundreds")
    listener.listen()
    listener.page.get_by_label("None of these").check()
    for wanted in ("word 217", "词103"):
        listener.page.get_by_label("Find a term").fill(wanted)
        press(listener, "Enter")  # does not hand the trial in
        listener.page.locator(".many").get_by_role("checkbox").check()
    expect(listener.page.get_by_text("Marked: Word 103, Word 217")).to_be_visible()
    listener.go_on()
    listener.sees("Thank you")
    assert site.values("hundreds") == ["term103|term217"]


def test_an_unmoved_matching_slider_is_no_answer(visit, site):
    listener = visit("matching")
    listener.listen()
    expect(listener.button("Next")).to_be_disabled()
    slider = listener.page.get_by_role("slider")
    start, top = float(slider.input_value()), float(slider.get_attribute("max"))
    slider.press("ArrowRight" if start < top else "ArrowLeft")
    listener.go_on()
    listener.sees("Thank you")
    (row,) = site.answers("matching")
    assert json.loads(row["extra"])["start_db"] == start
    assert abs(row["number"] - start) == 0.5


def test_choice_gives_feedback_in_practice_only(visit, site):
    listener = visit("choice")
    listener.sees("Practice · Trial 1 of 2")
    play_by_key(listener)
    press(listener, "2", "Enter")
    feedback = listener.page.inner_text(".feedback")
    expect(listener.page.get_by_role("radio").first).to_be_disabled()
    press(listener, "Enter")
    listener.sees("The practice is over")
    press(listener, "Enter")
    listener.sees("Trial 2 of 2")
    play_by_key(listener)
    press(listener, "1", "Enter")
    listener.sees("Thank you")
    practice, test = site.answers("choice")
    assert (practice["text"], test["text"]) == ("synthetic", "real")
    right = json.loads(practice["extra"])["correct"]
    assert feedback == ("Correct: Synthesised." if right else "Not quite. The right answer is: Performed.")


def test_a_questionnaire_stores_every_type_unchanged(visit, site):
    listener = visit("questionnaire")
    page = listener.page
    expect(listener.button("Next")).to_be_disabled()
    listener.choose("Yes")
    page.get_by_label("opera").check()
    page.get_by_label("folk").check()
    page.get_by_role("spinbutton").fill("12")
    expect(page.get_by_text("Give a number from 18 to 99.")).to_be_visible()
    expect(listener.button("Next")).to_be_disabled()
    page.get_by_role("spinbutton").fill("41")
    page.get_by_role("textbox").fill(COMMENT)
    page.get_by_role("textbox").press_sequentially(" 1\n2")
    listener.go_on()
    listener.sees("Thank you")
    assert site.values("questionnaire") == ["yes", "folk|opera", 41, f"{COMMENT} 1\n2"]


def test_a_part_for_some_groups_waits_until_the_server_has_the_questionnaire(visit, site):
    for answer, heading, control in [("Yes", "Trial 2 of 3", "radio"), ("No", "Trial 2 of 2", "checkbox")]:
        listener = visit("groups")
        listener.choose(answer)
        listener.context.set_offline(True)
        listener.go_on()
        expect(listener.page.locator("#connection")).not_to_be_empty()
        listener.sees("Saving your answers…")
        listener.context.set_offline(False)
        listener.sees(heading)
        expect(listener.page.get_by_role(control).first).to_be_visible()
        assert site.values("groups") == [answer.lower(), "", "", ""]
