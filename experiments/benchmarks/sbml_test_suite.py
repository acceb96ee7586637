"""Compare `simulate` with the expected results of the SBML Test Suite, at every SBML level that a case comes in."""

from experiments.data import PUBLIC
from symbio.errors import SymbioError
from tests.oracles.sbml_test_suite import worst_error


def main():
    files = sorted((PUBLIC / "sbml_test_suite").glob("*/*-sbml-l?v?.xml"))
    failed = []
    for path in files:
        try:
            error = worst_error(path)
            problem = None if error <= 1 else f"{error:.3g} times the tolerance"
        except SymbioError as refusal:
            problem = str(refusal)
        if problem:
            failed.append(path)
            print(f"{path.name}: {problem}")
    cases = {path.parent for path in files}
    passed = cases - {path.parent for path in failed}
    print(
        f"{len(passed)} of {len(cases)} cases match at every level ({len(files) - len(failed)} of {len(files)} files)"
    )


if __name__ == "__main__":
    main()
