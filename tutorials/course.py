"""What every lesson needs: its data, and a way to show its figures."""

import base64
import os
import sys
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

DATA = Path(__file__).resolve().parent / "data"

# Treisman (2016), "Russia's Billionaires", as QuantEcon publishes it. This copy names no
# licence, so it is fetched and not kept with the other data.
BILLIONAIRES_URL = "https://github.com/QuantEcon/data-lectures/raw/main/lectures/fp.dta"
BILLIONAIRES_SHA256 = "de99b9c0de6fb08cb732e306971ba87a308c5c4ef8ca3ae23fbbb50eabdecd8d"


def load(name):
    """tutorials/data/<name>.csv, as a data frame."""
    return pd.read_csv(DATA / f"{name}.csv")


def billionaires():
    """Treisman's data for 2008, a row for each country."""
    table = pd.read_stata(billionaires_file())
    table = table[table["year"] == 2008].set_index("country")
    return table.select_dtypes("number").astype(float)  # Stata's are single precision


def billionaires_file():
    """fp.dta, from the folder SCRATCHMLE_DATA if that is set, or else downloaded once."""
    if folder := os.environ.get("SCRATCHMLE_DATA"):
        if Path(folder, "fp.dta").is_file():
            return Path(folder, "fp.dta")
        cause = "SCRATCHMLE_DATA is set, but that folder has no fp.dta."
    else:
        # In a notebook, importing pooch warns of a progress bar that we do not use.
        warnings.filterwarnings("ignore", "IProgress not found")
        import pooch

        folder = pooch.os_cache("scratchmle")
        try:
            return pooch.retrieve(
                BILLIONAIRES_URL, BILLIONAIRES_SHA256, "fp.dta", folder
            )
        except OSError as error:
            cause = f"The download failed ({type(error).__name__}). Are you offline?"
        except ValueError:
            cause = "The download had the wrong checksum, so it was thrown away."
    raise SystemExit(
        f"This lesson needs Treisman's data. {cause}\n"
        f"Fetch       {BILLIONAIRES_URL}\n"
        f"save it as  {Path(folder, 'fp.dta')}\n"
        "and run the lesson again."
    )


def figure_path(file_name):
    """A place for a file under ./figures."""
    Path("figures").mkdir(exist_ok=True)
    return Path("figures", file_name).resolve()


def show(name):
    """Show the current figure or, with no display, save it as figures/<name>.png."""
    figure = plt.gcf()
    if plt.isinteractive():  # a notebook, which does not wait
        plt.show()
    elif figure.canvas.required_interactive_framework:
        print(f"[Showing {name}. Close its window to go on.]", flush=True)
        plt.show()
    else:
        path = figure_path(f"{name}.png")
        figure.savefig(path, dpi=120, bbox_inches="tight")
        plt.close(figure)
        print(f"[Saved {path}]")


def play(file_name):
    """Play a GIF that was saved to `figure_path(file_name)`, or else say where it is."""
    path = figure_path(file_name)
    if not path.is_file():
        raise FileNotFoundError(f"Save the animation to {path} before playing it.")
    if "ipykernel" in sys.modules:  # a notebook
        from IPython.display import HTML, display

        gif = base64.b64encode(path.read_bytes()).decode()
        display(HTML(f'<img src="data:image/gif;base64,{gif}" alt="{path.stem}">'))
    else:
        print(f"[Saved {path}]")
