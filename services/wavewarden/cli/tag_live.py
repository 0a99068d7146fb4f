"""The `wavewarden tag` commands that talk to a running mold-detector."""

from typing import TYPE_CHECKING, Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile
from wavewarden.errors import UsageError

if TYPE_CHECKING:
    from wavewarden_schemas.messages.tags import Action

commands = typer.Typer()

LiveTag = Annotated[str, typer.Argument(help="A tag of the running system.")]


def _add_request(action: "Action", summary: str) -> None:
    @commands.command(action.replace("_", "-"), help=summary)
    def request(tag: LiveTag, config_file: ConfigFile = DEFAULT_CONFIG) -> None:
        from wavewarden.cli.requests import send_request
        from wavewarden.config.loader import load_config
        from wavewarden_schemas.messages.tags import Learn
        from wavewarden_schemas.topics.tags import LEARN_TAG

        config = load_config(config_file)
        if tag not in config.tags:
            raise UsageError(f"no tag is named {tag}; {config_file} has {', '.join(config.tags) or 'none'}")
        send_request(config.mqtt, LEARN_TAG, Learn(tag=tag, action=action))


_add_request("start", "Start a live enrolment, on top of what is already learnt.")
_add_request("stop", "End a live enrolment early, and start judging.")
_add_request("that_was_me", "Add a tag's last unusual spell to what is usual.")
_add_request("forget", "Forget all that is learnt of a tag, and enrol it anew.")


@commands.command()
def status(config_file: ConfigFile = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """Show each live tag's place, verdict and learning."""
    import asyncio

    from wavewarden.config.loader import load_config
    from wavewarden.mold_detector.live_states import describe, fetch_states

    for state in asyncio.run(fetch_states(load_config(config_file))):
        typer.echo(state.model_dump_json() if as_json else describe(state))
