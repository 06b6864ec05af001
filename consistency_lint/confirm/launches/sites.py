"""Where a project's host code launches its kernels."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from consistency_lint.errors import Unreadable
from consistency_lint.kernels.cuda_c.launches import blocks_launched
from consistency_lint.kernels.launchers import Launcher
from consistency_lint.kernels.model import Source
from consistency_lint.kernels.signature import Block
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.languages import RUST


class CallSites:
    def __init__(self, files: Files, names: Sequence[str]) -> None:
        self._files, self._names = files, names

    @cached_property
    def _launchers(self) -> list[Launcher]:
        launchers = []
        for name in (each for each in self._names if self._files.language_of(each) is RUST):
            with suppress(Unreadable):  # the census has said so
                data = self._files.read(name)
                if b"block" in data and b"launch" in data.lower():
                    launchers.append(Launcher(self._files.open(name)))
        return launchers

    def blocks(self, source: Source, name: str) -> list[Block]:
        blocks = [block for each in (source.document, *source.headers) for block in blocks_launched(each, name)]
        for launcher in (each for each in self._launchers if f'"{name}"' in each.document.text.value):
            with suppress(Unreadable):  # a block is only a first guess
                blocks += launcher.blocks(name)
        return blocks
