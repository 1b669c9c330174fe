"""Proof that a commit's work is safe elsewhere: merged, cherry-picked, squashed or pushed.

A remote is asked what it holds now. A tracking branch is only a memory of that, and proves nothing.
"""

from lookout.system.git import git
from lookout.worktrees.repository import Repository

_MOST_FETCHED = 200


async def landed(repository: Repository, commit: str, branch: str | None) -> str | None:
    """Where the commit landed, in words. `branch` is its own, which can't vouch for it."""
    target = await repository.branch_at()
    tip = await repository.tip_of(target) if target and target != branch else None
    if tip and (how := await _merged(repository, commit, tip)):
        return f"{how} into {target}"
    for remote in await repository.remotes():
        if where := await _on_remote(repository, commit, remote):
            return where
    return None


async def _on_remote(repository: Repository, commit: str, remote: str) -> str | None:
    refs, default = await repository.held_by(remote) or ({}, None)
    refs.pop("HEAD", None)
    here = await _present(repository, refs)
    if where := await _reached(repository, commit, here, remote, default):
        return where
    wanted = [name for name in refs if name not in here and name.startswith(("refs/heads/", "refs/tags/"))]
    if wanted:
        wanted.sort(key=lambda name: name != f"refs/heads/{default}")
        await repository.fetch(remote, *wanted[:_MOST_FETCHED])
        here = await _present(repository, refs)
        if where := await _reached(repository, commit, here, remote, default):
            return where
    tip = here.get(f"refs/heads/{default}")
    how = await _merged(repository, commit, tip) if tip else None
    return how and f"{how} into {remote}/{default}"


async def _present(repository: Repository, refs: dict[str, str]) -> dict[str, str]:
    asked = "".join(f"{id}\n" for id in refs.values()).encode()
    found = (await repository.git("cat-file", "--batch-check", stdin=asked)).text.splitlines()
    commits = {line.split()[0] for line in found if " commit " in line}
    return {name: id for name, id in refs.items() if id in commits}


async def _reached(
    repository: Repository, commit: str, refs: dict[str, str], remote: str, default: str | None
) -> str | None:
    async def reach(names: list[str]) -> bool:
        asked = commit + "".join(f"\n^{refs[name]}" for name in names) + "\n"
        rest = await repository.git("rev-list", "--max-count=1", "--stdin", stdin=asked.encode())
        return rest.ok and not rest.out

    names = sorted(refs, key=lambda name: name != f"refs/heads/{default}")
    if not names or not await reach(names):
        return None
    while half := len(names) // 2:
        names = names[:half] if await reach(names[:half]) else names[half:]
    if names[0] == f"refs/heads/{default}":
        return f"merged into {remote}/{default}"
    return f"pushed to {remote} as {names[0].removeprefix('refs/heads/')}"


async def _merged(repository: Repository, commit: str, target: str) -> str | None:
    if await repository.holds(target, commit):
        return "merged"
    if await _picked(repository, commit, target):
        return "cherry-picked or rebased"
    return "squashed" if await _adds_nothing(repository, commit, target) else None


async def _picked(repository: Repository, commit: str, target: str) -> bool:
    """`git cherry` passes over merge commits, and one of those may carry changes of its own."""
    cherry = await repository.git("cherry", target, commit)
    merges = await repository.git("rev-list", "--merges", f"{target}..{commit}", "--")
    if not (cherry.ok and merges.ok) or any(line.startswith("+") for line in cherry.text.splitlines()):
        return False
    own = await repository.git("diff-tree", "--stdin", "--no-commit-id", "--cc", stdin=merges.out)
    return own.ok and not own.out.strip()


async def _adds_nothing(repository: Repository, commit: str, target: str) -> bool:
    """The user's merge drivers are made to fail: one that always takes our side would prove anything."""
    drivers = await repository.git("config", "--name-only", "--get-regexp", r"^merge\..*\.driver$")
    plain = {"merge.default": "text", "merge.renormalize": "false"} | dict.fromkeys(
        drivers.text.splitlines(), "false"
    )
    merged = await git(
        repository.root, "merge-tree", "--write-tree", target, commit, env=await repository.env(plain)
    )
    return merged.ok and merged.text == (await repository.git("rev-parse", f"{target}^{{tree}}")).text
