"""What is chosen for a report reaches its analysis, and a report that no longer fits says so."""

import inspect

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from earmark_analysis.analyses import ANALYSES
from earmark_results.models import ImportedTable
from earmark_results.options import in_form_words, options_for
from earmark_studies.models import Project, Run
from tests.research.planning import planned
from tests.research.test_results import listen, piloted, table


@pytest.mark.parametrize("analysis", sorted(ANALYSES))
def test_an_analysis_takes_every_option_that_it_is_offered(analysis):
    offered = set(options_for(analysis).model_fields) - {"classes"} | set(options_for(analysis)().over({}))
    assert offered <= set(inspect.signature(ANALYSES[analysis]).parameters)


def test_a_cut_belongs_to_one_question_in_the_report_and_in_training(researcher, clips):
    study = researcher.create(clips)
    base = f"parts/{study.parts.get().pk}/"
    second = {"questions": ["0", "1"], "questions.1.name": "warmth", "questions.1.min": 0, "questions.1.max": 10}
    researcher.submit(study, base, second | {"cut": "4"})
    researcher.press(study, "simulate/")
    researcher.work()
    page = researcher.submit(study, base + "options/", {"classes.0.question": "warmth", "classes.0.cut": "5.5"})
    assert "Nothing was saved" not in page
    assert "blend: 4.0; warmth: 5.5" in researcher.read(researcher.work(), "files/report.html")
    assert "Question: warmth; Cut: 5.5" in researcher.read(study)
    for question, cut in (("blend", 4), ("warmth", 5.5)):
        researcher.submit(study, base + "train/", {"predict": f"classes:{question}"})
        assert f"“high” above {cut}," in planned(Run.objects.first()).target.notes[0]


def test_a_report_says_when_it_is_out_of_date(researcher, clips):
    study = researcher.create(clips)
    base = f"parts/{study.parts.get().pk}/"
    researcher.press(study, "status/", status="open")
    listen(study, lambda number: number % 10)
    researcher.press(study, base + "report/")
    researcher.work()
    assert "out of date" not in researcher.read(study)
    listen(study, lambda number: number % 9)
    assert "More answers have arrived" in researcher.read(study)
    researcher.press(study, base + "report/")
    researcher.work()
    assert "out of date" not in researcher.read(study)
    researcher.press(study, base + "exclusions/", listener="L001", decision="exclude", reason="Asleep")
    researcher.press(Run.objects.first(), "cancel/")
    assert "The exclusions have changed" in researcher.read(study)


def test_a_pilots_report_and_exclusions_end_with_its_design(researcher, clips):
    study, _ = piloted(researcher, clips, "timbre_terms")
    base = f"parts/{study.parts.get().pk}/"
    researcher.press(study, base + "exclusions/", listener="simulated-001", decision="exclude", reason="Odd")
    researcher.submit(study, base, {"terms": "dull\nshiny"})
    researcher.press(study, "simulate/")
    researcher.work()
    assert "Open the report" not in researcher.read(study)
    assert study.parts.get().decisions == {}
    assert "Make the report first" in researcher.press(study, base + "next-study/", terms=["bright"])


def test_an_imported_table_is_corrected_and_given_options_in_the_admins_words(researcher):
    def file(name, text):
        return SimpleUploadedFile(name, text.encode())

    rows = "".join(f"{who},{clip},{said}\n" for who in "AB" for clip, said in (("x", "real"), ("y", "fake")))
    answers = f"listener,clip,value\n{rows}C,x,eh\nC,y,fake\n"
    data = {"project": Project.default().pk, "answers": file("a.csv", "who,which,what\n1,2,3\n")}
    researcher.client.post("/admin/earmark_results/importedtable/add/", data)
    imported, failed = ImportedTable.objects.get(), researcher.work()
    assert "--" not in failed.summary and "Under “Change how it is read”" in failed.summary
    files = {"answers": file("b.csv", answers), "clips": file("c.csv", "clip,truth\nx,real\ny,fake\n")}
    researcher.submit(imported, "layout/", files)
    researcher.work()
    assert "Cut" not in researcher.read(imported, "options/")
    researcher.submit(imported, "options/", {"skip": "eh"})
    everyone = table(researcher.work(), "tables/accuracy").set_index("group").loc["all"]
    assert (everyone["n"], everyone["accuracy"]) == (5, 1)


def test_a_name_that_only_looks_like_an_option_stays():
    assert in_form_words("“a--kind” and --verbose") == "“a--kind” and --verbose"
    assert in_form_words("Give --decimal point.") == "Give “Decimal” as “Point”. (Under “Change how it is read”.)"
