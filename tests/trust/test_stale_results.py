"""Changes after which a stored result must not be used again."""

import shutil

import pytest

import freshsolve
from freshsolve import FreshsolveError
from freshsolve.engines.recognition import model_change, shaping_options
from freshsolve.generation.manifest import asked_of
from freshsolve.identity import ModelIdentity
from freshsolve.spec import Model
from freshsolve.study import sharing
from tests.support import scripted
from tests.support.project import write_rows

SMALL = {"problems": 3, "pool": {"samples": 4}, "sets": {"k": 2, "per_stratum": 1}}


def graded_by(project, file="grade.py", **changes):
    return project.spec(**SMALL | {"grader": {"function": f"{file}:check", "workers": 1}} | changes)


def accuracy(results):
    return results.evidence.tables.pool["correct"].mean()


def test_a_verdict_is_not_shared_between_benchmarks(project):
    project.script = lambda seen: rf"\boxed{{{seen.dice.randint(1, 2)}}}"
    project.write("spec/grade.py", "def check(problem, answer, text): return problem.benchmark == 'lenient'")
    specs = (graded_by(project, benchmarks={name: project.problems(range(3))}) for name in ("lenient", "strict"))
    assert [accuracy(project.run(spec)) for spec in specs] == [1, 0]


def test_a_copied_project_follows_its_own_files(project):
    reading = "open(__file__.replace('grade.py', 'verdict.txt')).read() == 'yes'"
    project.write("code/grade.py", f"def check(problem, answer, text): return {reading}")
    project.write("code/verdict.txt", "yes")
    assert accuracy(project.run(graded_by(project, "../code/grade.py"))) == 1
    copy = shutil.copytree(project.folder, project.folder.with_name(f"{project.folder.name}-copy"))
    (copy / "code/verdict.txt").write_text("no")
    assert accuracy(project.run(copy / "spec/study.yaml", out=copy / "runs")) == 0


def test_a_new_file_in_a_folder_that_a_grader_lists_is_noticed_and_no_other(project):
    listing = "any(Path(__file__).parent.glob('cases/*'))"
    project.write("spec/grade.py", f"from pathlib import Path\ndef check(problem, answer, text): return {listing}")
    (project.folder / "spec/cases").mkdir()
    spec = graded_by(project)
    assert accuracy(project.run(spec)) == 0
    project.write("spec/notes.txt", "")
    assert accuracy(freshsolve.audit(spec, project.out)) == 0
    project.write("spec/cases/first.txt", "")
    with pytest.raises(FreshsolveError, match="the grader's verdicts"):
        freshsolve.audit(spec, project.out)
    assert accuracy(project.run(spec)) == 1


def test_a_grader_may_list_the_output_folder_and_one_that_it_writes_to(project):
    code = """
import tempfile
from pathlib import Path
def check(problem, answer, text):
    tempfile.mkstemp(dir=Path(__file__).with_name("scratch"))
    return bool(list(Path(__file__).parents[1].rglob("*")))
"""
    project.write("spec/grade.py", code)
    project.write("spec/scratch/first", "")
    spec = graded_by(project)
    assert accuracy(freshsolve.run(spec, out=project.out)) == accuracy(freshsolve.audit(spec, project.out)) == 1


def test_a_merged_export_does_not_freeze_the_grader(project):
    project.write("spec/grade.py", "from helper import check")
    project.write("spec/helper.py", "def check(problem, answer, text): return True")
    spec, exported, merged = graded_by(project), project.folder / "export", project.folder / "merged"
    sharing.export(project.run(spec).spec, project.out, exported)
    assert "brings the study 'study' up to date" in list(sharing.merge([exported], merged))[-1]
    project.write("spec/helper.py", "def check(problem, answer, text): return False")
    assert accuracy(project.run(spec, out=merged)) == 0


def test_another_spec_in_an_export_does_not_get_its_problems(project):
    exported = project.folder / "export"
    sharing.export(project.run(**SMALL).spec, project.out, exported)
    mine = project.spec(name="mine", **SMALL, benchmarks={"toy": project.problems(range(50, 53), "mine.jsonl")})
    with pytest.raises(FreshsolveError, match="Move the spec out of this folder"):
        project.run(shutil.copy(mine, exported))


@pytest.mark.parametrize("edited", ["template", "column"])
def test_an_edit_that_rewords_only_a_later_round_is_noticed(project, edited):
    """An audit takes those calls from the run's record, since the grader has a hand in their prompts."""

    def spec(hint="Look again.", column="Be brief."):
        text = "{{ problem }} {{ candidates | join }} {% if round == 3 %}HINT {{ columns.style }}{% endif %}"
        project.write("spec/rounds.j2", text.replace("HINT", hint))
        rows = [{"problem": scripted.question(n), "answer": scripted.gold(n), "style": column} for n in range(3)]
        benchmarks = {"toy": {"file": str(write_rows(project.folder / "styled.jsonl", rows))}}
        arms = [{"name": "aggregate", "prompt": "rounds.j2", "rounds": {"count": 3}}, "no_candidate"]
        return project.spec(**SMALL, benchmarks=benchmarks, template_columns=["style"], arms=arms)

    project.run(spec())
    with pytest.raises(FreshsolveError, match=f"something other than the run.*{edited}"):
        freshsolve.audit(spec(hint="Look twice.") if edited == "template" else spec(column="Be long."), project.out)


def test_a_server_s_other_path_with_the_same_ending_is_another_model(project, server):
    def spec(name):
        return project.spec(**SMALL, engine=server.url, model={"name": name})

    path = "/checkpoints/sft/final"
    server.card |= {"id": path, "root": path}
    sharing.export(project.run(spec(path)).spec, project.out, project.folder / "export")
    with pytest.raises(FreshsolveError, match="another path to 'final'"):
        freshsolve.audit(spec("/checkpoints/rl/final"), project.out)


def test_an_option_s_file_must_be_unchanged_but_need_not_be_here(tmp_path):
    template = tmp_path / "chat.jinja"
    template.write_text("one")
    model = Model(name="org/model", engine="vllm", sampling={"max_tokens": 5}, options={"chat_template": str(template)})
    run = ModelIdentity({"engine": "vllm", "options": shaping_options(model)}), asked_of(model), None
    template.write_text("another")
    assert "model.options" in model_change(model, *run)
    template.unlink()
    assert model_change(model, *run) is None
    assert "model.options" in model_change(model.model_copy(update={"options": {"chat_template": "other"}}), *run)
