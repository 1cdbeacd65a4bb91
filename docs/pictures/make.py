"""Make the manual's pictures from real reports: python docs/pictures/make.py

It needs Pango, HarfBuzz-Subset, and `pdftoppm` from Poppler.
The tutorial's pictures come from the commands on its page.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image, ImageOps

import reportgen

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HOUSE_STYLE = ROOT / "reportgen/render/charts/house.mplstyle"
MOST_BYTES = 120_000
MARGIN = 24
FIRST_OF_MAY_2026 = "1777615200"

# The picture, the PDF, and the share of its first page to keep, from the top.
PICTURES = (
    ("page-one.png", "demo.pdf", 0.95),
    ("tutorial-page-one.png", "audit.pdf", 0.95),
    ("tutorial-history.png", "history.pdf", 0.442),
)


def write_reports(folder: Path) -> None:
    tutorial = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "audit.toml").write_text(re.findall(r"```toml\n(.*?)```", tutorial, re.DOTALL)[0])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "SOURCE_DATE_EPOCH": FIRST_OF_MAY_2026}
    for commands in [
        "reportgen demo --quiet --out demo.pdf --out demo.json",
        *re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL),
    ]:
        status = subprocess.run(commands, shell=True, cwd=folder, env=environment).returncode
        if status not in (0, 3, 4):
            sys.exit(f"This ended with status {status}: {commands}")


def photograph(pdf: Path, share: float, picture: Path) -> None:
    subprocess.run(["pdftoppm", "-r", "130", "-png", "-singlefile", pdf, pdf.with_suffix("")], check=True)
    with Image.open(pdf.with_suffix(".png")) as page:
        top = page.convert("RGB").crop((0, 0, page.width, round(page.height * share)))
    save_small(top, picture)


def draw_three_analyses(result: Path, picture: Path) -> None:
    report = reportgen.load(result)
    places = [["bootstrap", "bias_variance"], ["bootstrap", "error_overlap"]]
    with rc_context(fname=HOUSE_STYLE):
        figure = Figure(figsize=(9, 4), layout="constrained")
        for name, ax in figure.subplot_mosaic(places, width_ratios=[1, 2]).items():
            report.figure(name, ax)
        figure.savefig(result.with_name(picture.name), dpi=160, bbox_inches="tight")
    with Image.open(result.with_name(picture.name)) as drawn:
        save_small(drawn.convert("RGB"), picture)


def save_small(image: Image.Image, picture: Path) -> None:
    cropped = ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), MARGIN, "white")
    cropped.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(picture, optimize=True)
    if picture.stat().st_size > MOST_BYTES:
        sys.exit(f"{picture.name} is larger than {MOST_BYTES:,} bytes.")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        write_reports(Path(temporary))
        draw_three_analyses(Path(temporary, "demo.json"), HERE / "three-analyses.png")
        for name, source, kept in PICTURES:
            photograph(Path(temporary, source), kept, HERE / name)
