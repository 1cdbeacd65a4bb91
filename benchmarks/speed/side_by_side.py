"""reportgen beside other tools, each in its own venv: `python -m benchmarks.speed.side_by_side`."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.inputs import binary
from benchmarks.speed.timing import REPORTGEN, compile_bytecode, print_header, print_row, timed

SCRIPTS = Path(__file__).parent / "peers"
PEERS = {
    "rapidstats": ["rapidstats==0.4.2", "numpy", "pyarrow"],
    "evidently": ["evidently==0.7.23", "pandas<3"],
    "skore": ["skore==0.28.*"],
    "mlxtend": ["mlxtend==0.25.*"],
    "sliceline": ["sliceline", "pandas"],
    "fairlearn": ["fairlearn"],
}


def python_of(tool, home):
    if tool not in PEERS:
        return sys.executable
    python = home / tool / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", home / tool], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS[tool]], check=True)
    return python


def intervals(home):
    def seconds(tool, metric, method, rows):
        return float(
            timed(python_of(tool, home), SCRIPTS / "one_interval.py", tool, metric, method, rows).output
        )

    def compare(metric, rows, ours, tool, *theirs):
        own = seconds("reportgen", metric, ours, rows)
        peer, mode = min((seconds(tool, metric, mode, rows), mode) for mode in theirs)
        print_row(
            metric, f"{rows:,}", f"{own:.3f} s, {ours}", f"{peer:.2f} s, {tool} {mode}", f"{peer / own:.1f}"
        )

    fastest = "percentile/poisson", "percentile/multinomial"
    print_header("metric", "rows", "reportgen", "peer", "times faster")
    compare("roc_auc", 10_000, "bca", "scipy", "BCa")
    compare("roc_auc", 10_000, "bca", "rapidstats", "BCa/poisson", "BCa/multinomial")
    compare("roc_auc", 100_000, "percentile", "rapidstats", *fastest)
    for metric in ("roc_auc", "average_precision", "brier", "accuracy", "mcc", "rmse", "r2", "mean_error"):
        for rows in (10_000, 100_000):
            compare(metric, rows, "auto", "rapidstats", *fastest)


def reports(home):
    print_header("command", "rows", "seconds", "MiB")
    with tempfile.TemporaryDirectory() as folder:
        data, page = Path(folder, "data.csv"), Path(folder, "audit.html")
        for rows in (100_000, 1_000_000):
            binary(rows).to_csv(data, index=False)
            audit = REPORTGEN, "audit", data, "--truth", "truth", "--score", "score", "--out"
            commands = {
                "reportgen, HTML": (*audit, page),
                "reportgen, PDF": (*audit, page.with_suffix(".pdf")),
            }
            for tool in ("evidently", "skore") if rows == 100_000 else ():
                commands[tool] = python_of(tool, home), SCRIPTS / f"{tool}_report.py", data, page
            for name, command in commands.items():
                run = timed(*command, repeats=3)
                print_row(name, f"{rows:,}", f"{run.seconds:.2f}", f"{run.mebibytes:.0f}")
    run = timed(REPORTGEN, "--help", repeats=3)
    print_row("reportgen --help", "", f"{run.seconds:.2f}", f"{run.mebibytes:.0f}")


def refits(home):
    print(
        f"\nmlxtend: {float(timed(python_of('mlxtend', home), SCRIPTS / 'mlxtend_refits.py').output):.1f} s"
    )


def groups(home):
    print_header("work", "tool", "seconds", "MiB", "answer")
    for work, peer in (("search", "sliceline"), ("fairness", "fairlearn")):
        for tool in ("reportgen", peer):
            run = timed(python_of(tool, home), SCRIPTS / "groups.py", work, tool)
            seconds, answer = run.output.strip().split(" ", 1)
            print_row(work, tool, seconds, f"{run.mebibytes:.0f}", answer)


def importance(home):
    print_header("a fitted forest with importance, 20,000 rows by 30 inputs", "seconds", "MiB")
    with tempfile.TemporaryDirectory() as folder:
        for tool in ("reportgen", "skore"):
            run = timed(python_of(tool, home), SCRIPTS / "importance.py", tool, Path(folder, "report.html"))
            print_row(tool, run.output.split()[-1], f"{run.mebibytes:.0f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (intervals, reports, refits, groups, importance)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--venvs", type=Path, default=Path("build/peers"), help="where the peers are installed"
    )
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    compile_bytecode()
    for name in [options.only] if options.only else parts:
        parts[name](options.venvs)
