"""`seealso publish`."""

from pathlib import Path

import click

from seealso_cli.options import index_argument
from seealso_cli.output import say, show_progress


@click.command()
@index_argument
@click.argument("url")
@click.option(
    "--replace", is_flag=True, help="Discard what another index has published, and send all anew."
)
def publish(folder: Path, url: str, replace: bool) -> None:
    """Send an index to URL, from where `seealso serve URL` follows it.

    URL is a folder, file:///FOLDER or s3://BUCKET/NAME. Only what has changed is sent, and the
    earlier version is deleted. S3 is set up by AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION
    and, for other makers' storage, AWS_ENDPOINT_URL.
    """
    from seealso import replication

    with show_progress() as progress:
        done = replication.publish(folder, url, replace=replace, progress=progress)
    if done.bytes_sent:
        say(f"Published version {done.version} to {url}; sent {done.bytes_sent / 1e6:,.2f} MB.")
    else:
        say(f"Nothing has changed since version {done.version}.")
