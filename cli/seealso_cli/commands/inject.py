"""inject."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from seealso.errors import BadInput
from seealso.queries import ListOptions
from seealso_cli.index_access import ask
from seealso_cli.options import PATH, TEXT, index_argument, json_option, list_options
from seealso_cli.output import print_json, say, show_progress, warn

if TYPE_CHECKING:
    from seealso import Index
    from seealso.inject import Injection


@click.command()
@index_argument
@click.argument("site", type=PATH)
@click.option(
    "--heading",
    type=TEXT,
    help="The box's heading.  [default: \"See also\" in the page's language]",
)
@list_options
@json_option
def inject(
    folder: Path, site: Path, heading: str | None, options: ListOptions, as_json: bool
) -> None:
    """Write each page's list into the HTML files of the built SITE, as plain links.

    The box goes into an element with the attribute data-seealso, or after the comment
    <!-- seealso -->, or else after the article's text. It replaces that of an earlier run.
    """
    from seealso import inject as injection

    def run(index: "Index") -> "Injection":
        with show_progress() as progress:
            return injection.inject(
                index, site, options, heading=heading, progress=progress, warn=warn
            )

    done = ask(folder, run)
    if as_json:
        print_json(done)
    else:
        say(
            f"{done.boxes:,} of {done.pages:,} pages have a box. "
            f"Changed {done.changed:,} of the {done.files:,} HTML files in {site}."
        )
    if done.failed:
        raise BadInput(f"{done.failed:,} could not be read or written, and may keep an old box")


next(option for option in inject.params if option.name == "k").default = 5
