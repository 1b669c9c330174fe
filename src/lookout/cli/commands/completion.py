"""Shell completion.

Typer works out the offers. Its own zsh script evaluates them, and ours include titles that a model wrote,
so all three shells ask for its plain form: a line each, of a value, a tab and a description.
"""

from typing import Annotated, Literal

import typer

from lookout.cli import output

_ASK = "env _LOOKOUT_COMPLETE=complete_fish _TYPER_COMPLETE_FISH_ACTION=get-args _TYPER_COMPLETE_ARGS="
_SCRIPTS = {
    "bash": r"""
_lookout() {
    local offer about
    COMPREPLY=()
    while IFS=$'\t' read -r offer about; do
        [ -n "$offer" ] && COMPREPLY+=("$(printf %q "$offer")")
    done < <(ASK"${COMP_LINE:0:COMP_POINT}" lookout 2>/dev/null)
}
complete -o default -F _lookout lookout
""",
    "zsh": r"""
_lookout() {
    local offer about
    local -a offers
    while IFS=$'\t' read -r offer about; do
        [[ -n $offer ]] && offers+=("${offer//:/\\:}${about:+:$about}")
    done < <(ASK"${words[1,CURRENT-1]} $PREFIX" lookout 2>/dev/null)
    _describe lookout offers || _files
}
compdef _lookout lookout
""",
    "fish": """
complete --command lookout --arguments '(ASK(commandline -cp) lookout 2>/dev/null)'
""",
}


def completion(shell: Annotated[Literal["bash", "zsh", "fish"], typer.Argument(help="Your shell.")]) -> None:
    """Print the script that completes commands, chats and agents.

    Load it with `eval "$(lookout completion bash)"`, the same for zsh, or `lookout completion fish | source`.
    """
    script = _SCRIPTS[shell].replace("ASK", _ASK).strip()
    output.result({"script": script}, script)
