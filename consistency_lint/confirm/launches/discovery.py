"""Finds the kernels whose names or types carry a format, in CUDA C, in PTX and in strings."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from consistency_lint.backends.interface import Backend
from consistency_lint.config.model import CompileSettings
from consistency_lint.config.ops import Q8_1
from consistency_lint.confirm.launches import words
from consistency_lint.confirm.launches.inference import Candidate, confirm_candidate, not_run
from consistency_lint.confirm.launches.trials import Table
from consistency_lint.confirm.workers import Builds, Request, Task
from consistency_lint.errors import CannotRun, NotAllowed, Unreadable
from consistency_lint.findings import Report, Skipped
from consistency_lint.kernels.cuda_c.declarations import has_kernel_macros
from consistency_lint.kernels.cuda_c.launches import blocks_launched, instances_of
from consistency_lint.kernels.cuda_c.source import CudaSource
from consistency_lint.kernels.launchers import Launcher
from consistency_lint.kernels.lookup import sources_in
from consistency_lint.kernels.model import Kernel, Runnable, Source
from consistency_lint.kernels.names import bare_name, demangled
from consistency_lint.kernels.signature import Block, Parameter, Signature
from consistency_lint.syntax.languages import MARKDOWN, RUST, language_of
from consistency_lint.syntax.statements import in_test
from consistency_lint.syntax.tokens import words_in
from consistency_lint.workspace import Member

_SIGNS = (b"__global__", b".entry")
_HEADERS = (".cuh", ".h", ".hpp", ".hh", ".inc", ".inl")
_NEEDS_AMPERE = ("cp.async", "__pipeline_", "cuda_pipeline", "bfloat16")


def formats_of(name: str, parameters: Sequence[Parameter]) -> list[str]:
    """The weights' format first. A plain float type counts only in the name of a product."""
    text = " ".join([name, *(parameter.source_type for parameter in parameters)])
    if formats := words.block_formats_in(text):
        return sorted(formats, key=lambda each: each == Q8_1)
    return words.formats_in(bare_name(name))[:1] if words.op_in(name) == "gemv" else []


def _carriers(source: Source) -> list[Signature]:
    return [each for each in source.signatures.values() if formats_of(demangled(each.name).name, each.parameters)]


class Discovery:
    def __init__(self, member: Member, wanted: Collection[str] = ()) -> None:
        """`wanted` are the names of the only kernels to run, if it is not empty."""
        self._project, self._files, self._wanted = member.project, member.project.files, wanted
        self._names = [name for name in member.wanted if language_of(name) is not MARKDOWN]
        self._skipped: list[Skipped] = []
        self._launchers: list[Launcher] = []
        self._sources = self._worth_building([source for name in self._names for source in self._sources_in(name)])
        self.requests: list[Request] = [(source, self._instances(source)) for source in self._sources]

    def _sources_in(self, name: str) -> Iterator[Source]:
        try:
            data = self._files.read(name)
        except Unreadable as error:
            self._skipped.append(Skipped(str(error)))
            return
        if language_of(name) is RUST and b"block" in data and b"launch" in data.lower():
            self._launchers.append(Launcher(self._files.open(name)))
        if not self._project.asked_about(self._files.path(name)):
            return
        if name.endswith(".cu") or any(sign in data for sign in _SIGNS):
            document = self._files.document(name)
            for offset, source in sources_in(document, {}, CompileSettings(), self._files):
                if self._project.include_tests or not in_test(document, offset):
                    yield self._configured(source) if isinstance(source, CudaSource) else source

    def _configured(self, source: CudaSource) -> CudaSource:
        """With the folders in which the project has the headers that are not beside it, and an `arch` that serves."""
        for missing in source.includes.missing:
            places = [name.removesuffix(missing) for name in self._names if f"/{name}".endswith(f"/{missing}")]
            own = self._files.name(source.document.text.file.key)
            nearest = max(places, key=lambda place: len(posixpath.commonpath([place, own])), default=None)
            if nearest is not None and (folder := nearest.rstrip("/") or ".") not in source.settings.include:
                settings = source.settings._replace(include=(*source.settings.include, folder))
                return self._configured(CudaSource(source.document, settings, self._files))
        if any(word in each.text.value for each in (source.document, *source.headers) for word in _NEEDS_AMPERE):
            return CudaSource(source.document, source.settings._replace(arch="sm_80"), self._files)
        return source

    def _worth_building(self, sources: list[Source]) -> list[Source]:
        """A header is built by itself only if no other source that is built includes it."""
        chosen, included, covered = [], set[str](), set[tuple[str, int]]()
        for source in sorted(sources, key=lambda each: each.document.text.file.key.endswith(_HEADERS)):
            carriers = {each.location[:2] for each in _carriers(source)}
            is_new = carriers - covered or source.module or _may_make_carriers(source)
            if is_new and source.document.text.file.key not in included:
                chosen.append(source)
                covered |= carriers
                included |= {each.text.file.key for each in source.headers}
        return [source for source in chosen if _carriers(source) or _may_make_carriers(source)]

    def _instances(self, source: Source) -> list[str]:
        """A template that only host code uses has no instance until one is asked for."""
        names = [name for name, each in source.signatures.items() if words.op_in(name) or each in _carriers(source)]
        return [] if source.module else [*instances_of([source.document, *source.headers], names)]

    def tasks(self, builds: Builds, backend: Backend[Kernel], pinned: Sequence[Request], report: Report) -> list[Task]:
        """`pinned` kernels are left to their rules."""
        report.skipped += self._skipped
        seen = {_identity(kernel) for kernel in _kernels_of(pinned, builds)}
        tasks: list[Task] = []
        for source in self._sources:
            try:
                kernels, why = self._kernels(source, builds), "it is a template with no instance, or its #if is false"
            except CannotRun as error:
                kernels, why = {}, str(error)
                if not _carriers(source):
                    report.skipped.append(Skipped(f"the kernels in {source.document.text.file.path}", why))
            for name, kernel in kernels.items():
                candidate = self._candidate(source, name, kernel)
                if candidate and _identity(kernel) not in seen and self._is_wanted(name):
                    tasks.append(partial(confirm_candidate, candidate, backend, self._project.library))
                seen |= {_identity(kernel), kernel.location[:2]}
            for each in _carriers(source):
                if each.location[:2] not in seen and self._is_wanted(each.name):
                    quant = formats_of(demangled(each.name).name, each.parameters)[0]
                    tasks.append(partial(not_run, each.name, each.location, quant, why))
                    seen.add(each.location[:2])
        return tasks

    def _is_wanted(self, name: str) -> bool:
        """Its namespaces, and its template's arguments, may be left out."""
        return not self._wanted or any(
            f"::{name}".endswith(f"::{each}") or bare_name(name) == each for each in self._wanted
        )

    def _kernels(self, source: Source, builds: Builds) -> dict[str, Kernel]:
        if not source.is_whole:
            raise CannotRun("its module is put together at run time; pin it with a `command` that prints it")
        return builds.of(source).kernels()

    def _candidate(self, source: Source, name: str, kernel: Kernel) -> Candidate | None:
        parameters = kernel.parameters
        # Compiled PTX that is checked in has lost its names, which its source still has.
        twins = [each for other in self._sources if not other.module and (each := other.signature_of(name))]
        if source.module and twins and len(twins[0].parameters) == len(parameters):
            parameters = kernel._replace(declared=twins[0]).parameters
        shown = demangled(name).name
        if not (formats := formats_of(shown, parameters)):
            return None
        rule = self._rule(source, name)
        return Candidate(shown, kernel, parameters, formats, self._blocks(source, bare_name(name)), rule)

    def _blocks(self, source: Source, name: str) -> list[Block]:
        documents = [source.document, *source.headers]
        blocks = [block for document in documents for block in blocks_launched(document, name)]
        for launcher in (each for each in self._launchers if f'"{name}"' in each.document.text.value):
            with suppress(Unreadable):  # a block is only a first guess
                blocks += launcher.blocks(name)
        return blocks

    def _rule(self, source: Source, name: str) -> Table:
        rule: Table = {"source": self._files.name(source.document.text.file.key), "entry": name}
        if isinstance(source, CudaSource):
            if source.settings.include:
                rule["include"] = [*source.settings.include]
            if source.settings.arch != CompileSettings().arch:
                rule["arch"] = source.settings.arch
        return rule


def _may_make_carriers(source: Source) -> bool:
    """Whether a macro or a template of an op is used in a file that speaks of formats."""
    if source.module:
        return False
    macros = any(map(has_kernel_macros, (source.document, *source.headers)))
    if not macros and not any(words.op_in(name) for name, each in source.signatures.items() if each.is_template):
        return False
    names = {*words_in(source.document, 0, len(source.document.code))}
    return bool(words.block_formats_in(" ".join(name for name in names if any(map(str.isdecimal, name)))))


def _identity(kernel: Runnable) -> tuple[object, ...]:
    return (*kernel.location[:2], demangled(kernel.entry))


def _kernels_of(requests: Sequence[Request], builds: Builds) -> Iterator[Runnable]:
    for source, entries in requests:
        with suppress(CannotRun, NotAllowed):
            yield from (builds.of(source).kernel(entry) for entry in entries)
