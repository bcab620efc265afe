"""Time every job beside its alternatives, and write docs/speed.md.

    python -m benchmarks [PATTERN ...] [--list] [--publish] [--page] [--folder results/benchmarks]

A pattern selects cases by name, as in `flowssl`, `flowssl/road` or `'*/hubs/*'`.
"""

import argparse
import sys
from pathlib import Path

# The suite shares its graphs and its plain references with the tests.
sys.path.append(str(Path(__file__).parents[1] / "tests"))

from benchmarks.speed import page
from benchmarks.speed.cases import CASES, matching
from benchmarks.speed.model import Case, UnavailableError
from benchmarks.speed.running import run_case
from benchmarks.speed.tables import as_markdown, as_table, describe


def selected(patterns: list[str]) -> list[Case]:
    if not patterns:
        return [case for case in CASES if not case.on_request]
    names = {case.name for pattern in patterns for case in matching(pattern)}
    return [case for case in CASES if case.name in names]


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", metavar="PATTERN")
    parser.add_argument("--list", action="store_true", help="name the cases, and run none")
    parser.add_argument(
        "--publish",
        action="store_true",
        help="replace these cases' rows in benchmarks/speed.csv, and write the page from that",
    )
    parser.add_argument("--page", action="store_true", help="write the page, and run no case")
    parser.add_argument(
        "--folder", type=Path, default=Path("results/benchmarks"), help="for inputs and speed.csv"
    )
    arguments = parser.parse_args()
    if unmatched := [pattern for pattern in arguments.patterns if not matching(pattern)]:
        parser.error(f"no case matches {unmatched[0]}. See --list.")
    cases = selected(arguments.patterns)
    if arguments.list:
        print(*(case.name for case in cases), sep="\n")
        return
    if arguments.page:
        page.publish(page.read_published())
        return

    rows = []
    for number, case in enumerate(cases, start=1):
        try:
            measured = run_case(case, arguments.folder.absolute())
        except UnavailableError as reason:
            print(f"[{number}/{len(cases)}] {case.name}: skipped. {reason}", file=sys.stderr)
            continue
        print(f"[{number}/{len(cases)}] {describe(measured)}", file=sys.stderr)
        rows += measured
        as_table(rows).to_csv(arguments.folder / "speed.csv", index=False)
    print(as_markdown(cases, as_table(rows)))
    if any(row.failure for row in rows):
        sys.exit("A case failed, so nothing was published." if arguments.publish else 1)
    if arguments.publish and rows:
        table = as_table(rows).assign(machine=page.this_machine())
        page.publish(page.updated(page.read_published(), table))


if __name__ == "__main__":
    main()
