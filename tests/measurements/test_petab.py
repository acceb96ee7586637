import pytest

from symbio.errors import InputError
from symbio.measurements import match, read_measurements
from symbio.pathway import Pathway, Species


@pytest.fixture
def problem(file):
    def tsv(text, name):
        return file(text.replace(",", "\t"), name)

    file('<sbml><species id="A"/><species id="B"/><species name="c" id="C"/></sbml>', "model.xml")
    tsv(
        "observableId,observableFormula,noiseFormula | a,A,noiseParameter1_a | b,k * B / 2,1"
        " | c,observableParameter1_c * C,1 | total,A + B,1 | product,A * B,1",
        "observables.tsv",
    )
    tsv("parameterId,nominalValue,estimate | k,8,0 | s1,1,1 | s2,1,1", "parameters.tsv")
    tsv(
        "observableId,simulationConditionId,measurement,time,observableParameters,noiseParameters"
        " | a,x,1,0,,0.1 | a,x,2,5,,0.2 | a,x,9,inf,, | a,y,3,0,, | b,x,8,0,, | c,x,5,0,s1, | c,x,50,5,s2,"
        " | total,x,3,0,, | product,x,2,0,,",
        "measured.tsv",
    )
    return file(
        "parameter_file: parameters.tsv | problems: | - measurement_files: [measured.tsv]"
        " |   observable_files: [observables.tsv] |   sbml_files: [model.xml]",
        "problem.yaml",
    )


@pytest.mark.parametrize("name", ["problem.yaml", "measured.tsv"])
def test_observables_become_species_where_they_are_one(problem, name):
    pathway = Pathway("p", tuple(map(Species, "ABC")), ())
    matching = match(read_measurements(problem.with_name(name)), pathway)
    assert [(s.name, s.experiment, s.values.tolist(), s.unit) for s in matching.measurements.series] == [
        ("A", "x", [1, 2], None),
        ("A", "y", [3], None),
        ("B", "x", [2], None),
        ("C", "x", [5], "a.u."),
        ("C", "x (scale s2)", [50], "a.u."),
    ]
    assert matching.measurements.series[0].sd.tolist() == [0.1, 0.2]
    assert {one.name: one.suggestions for one in matching.unmatched} == {"total": ("A", "B"), "product": ("A", "B")}
    assert match(read_measurements(problem), pathway, {"product": "C"}).species_of["product"] == ("C",)


@pytest.mark.parametrize("name", ["problem.yaml", "measured.tsv"])
def test_provenance_hashes_every_file_of_a_problem(cli, problem, file, name):
    pathway = file("R: A -> B", "pathway.txt")
    record = cli("match", "--pathway", pathway, "--data", problem.with_name(name), "--json").json["provenance"]
    assert set(record["inputs"]) == set(map(str, problem.parent.iterdir()))


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: [", "not valid YAML"), ("- 1", "not a PEtab problem"), ("measurement_files: [gone.tsv]", "no such file")],
)
def test_broken_problems(file, text, message):
    with pytest.raises(InputError, match=message):
        read_measurements(file(text, "problem.yaml"))


@pytest.fixture
def version_2(file):
    def write(experiments):
        tables = {
            "observables": "observableId,observableFormula,observablePlaceholders | a,gain * k * A,gain",
            "conditions": "conditionId,targetId,targetValue | rest,k,1 | pulse,k,2",
            "experiments": f"experimentId,time,conditionId | {experiments}",
            "measurements": "observableId,experimentId,measurement,time,observableParameters"
            " | a,e,2,10,1 | a,e,40,15,10",
        }
        for name, text in tables.items():
            file(text.replace(",", "\t"), f"{name}.tsv")
        file('<sbml><species id="A"/></sbml>', "model.xml")
        files = " | ".join(f"{name[:-1]}_files: [{name}.tsv]" for name in tables)
        return file(f"model_files: {{m: {{location: model.xml}}}} | {files}", "problem.yaml")

    return write


def test_an_experiment_starts_at_its_one_change_and_sets_the_scale(version_2, values):
    assert values(version_2("e,10,pulse | e,-inf,rest"), "A") == {("e", 0): [1], ("e", 5): [2]}
    with pytest.raises(InputError, match="at 2 times"):
        read_measurements(version_2("e,0,rest | e,12,pulse"))
