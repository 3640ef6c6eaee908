"""usage: check_completions.py DIR    Asks bash, zsh and fish what they offer."""

import re
import subprocess
import sys

BASH = """
source "$1.bash"
COMP_WORDS=("$2" "$3" "$4") COMP_CWORD=2
"_$2" "$2" "$4" "$3"
printf '%s\\n' "${COMPREPLY[@]}"
"""
FISH = 'source $argv[1].fish; complete -C "$argv[2..]" | cut -f1'
# zsh completes only in a terminal, so this one types into a second zsh and logs the matches.
ZSH = r"""
export stem=$1 program=$2
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell '
  autoload -U compinit && compinit -D -u
  compdef "source ${(q)stem}.zsh" $program
  compadd() {
    local matches
    if [[ $* != *-[ODA]\ * ]] && { builtin compadd -O matches "$@"; (($#matches)) }; then
      print -l "" MATCH=${^matches}
    fi
    builtin compadd "$@"
  }
  comppostfuncs=(finish) && finish() { print -l "" FINISHED }'
zpty -n -w shell "$2 $3 $4"$'\t'
zpty -r shell screen $'*\nFINISHED*'
print -r -- $screen | tr -d '\r' | sed -n 's/^MATCH=//p'
"""
SHELLS = {
    "bash": ["bash", "-c", BASH, "bash"],
    "fish": ["fish", "--no-config", "-c", FISH, "--"],
    "zsh": ["zsh", "-f", "-c", ZSH, "zsh"],
}
CHOICES = {
    "dsymkit-link": ("--wrap", {"auto", "always", "never"}),
    "dsymkit-index": ("--compress", {"zlib", "zstd", "none"}),
    "dsymkit-shrink": ("--compress", {"zlib", "zstd", "none"}),
    "dsymkit-size": ("--format", {"text", "json", "html"}),
    "dsymkit-verify": ("--format", {"text", "json", "sarif", "junit"}),
}


def offered(shell, program, previous, word):
    command = [*SHELLS[shell], f"{sys.argv[1]}/{program}", program, previous, word]
    return set(subprocess.check_output(command, text=True, timeout=120).split())


for program, (flag, choices) in CHOICES.items():
    usage = subprocess.check_output([program, "--help"], text=True)
    flags = set(re.findall(r"^  (?:-\w,? (?:\[ )?)?(--[\w-]+)", usage, re.MULTILINE))
    assert {flag, "--help"} <= flags
    for shell in SHELLS:
        found = offered(shell, program, "input", "--")
        assert found == flags, f"{shell}, {program}: {found ^ flags}"
        found = offered(shell, program, flag, "")
        assert found == choices, f"{shell}, {program} {flag}: {found}"
