"""Set the hypotheses for ecoli_glycolysis beside Table 2 of Synnaeve et al. 2011."""

from experiments.tables import print_table
from symbio import abduce, load
from symbio.abduction.wording import as_level
from tests.oracles.published_rules import conversions, derive

H76 = {
    "g6p": 2,
    "adp": 2,
    "f6p": 0,
    "fdp": 0,
    "dhap": 0,
    "gap": 0,
    "glucose": 2,
    "pg3": 2,
    "pep": 2,
    "atp": 0,
    "pyr": 2,
}
TABLE_2 = {
    "H76": H76,
    "H41": H76 | {"pg3": 0},
    "H56": H76 | {"g6p": 0},
    "H70": H76 | {"atp": 2},
    "H13": H76 | {"g6p": 0, "adp": 0},
    "H90": H76 | {"atp": 2, "pg3": 0},
    "H82": H76 | {"dhap": 2},
    "H43": H76 | {"pyr": 1},
    "H9": H76 | {"pg3": 0, "dhap": 2},
    "H68": {name: level for name, level in H76.items() if name != "pyr"} | {"g6p": 0, "adp": 0, "atp": 2},
}


def levels(hypothesis):
    return dict(as_level(atom)[:2] for atom in hypothesis.symbols)


def main():
    pathway = load("ecoli_glycolysis")
    result, as_published = abduce(pathway, top=1000), abduce(pathway, ranking="independent")
    best, best_as_published = levels(result.hypotheses[0]), levels(as_published.hypotheses[0])
    start = {m.species: m for m in result.marginals if m.step == 0}
    print(f"{result.count} minimal hypotheses, against the paper's 98.")
    for each in result.unexplained:
        print(f"Not explained: {each.species} at level {each.level}, as {each.reason}.")
    rows = [
        (name, level, best.get(name), best_as_published.get(name), start[name].level, start[name].probabilities[level])
        for name, level in H76.items()
    ]
    print_table(("step 0", "H76", "best", "best, paper's ranking", "likeliest level", "P(level of H76)"), rows)
    print(f"\nSame as H76: {sum(H76.get(s) == level for s, level in best.items())} of the best's {len(best)} atoms;")
    print(f"{sum(row[1] == row[4] for row in rows)} of H76's {len(H76)} levels are the likeliest here.\n")

    rows = []
    for name, hypothesis in TABLE_2.items():
        inside = [h.rank for h in result.hypotheses if levels(h).items() <= hypothesis.items()]
        derived = sorted(species for species, _ in derive(conversions(pathway), hypothesis))
        rows.append((name, min(inside, default=None), " ".join(sorted({s for s in derived if derived.count(s) > 1}))))
    print_table(("paper", "contains the hypothesis of rank", "gets two levels here, pairing every reactant"), rows)


if __name__ == "__main__":
    main()
