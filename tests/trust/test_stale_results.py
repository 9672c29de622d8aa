"""Changes after which a stored result must not be used again."""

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
