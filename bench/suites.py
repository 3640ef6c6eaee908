"""Every suite, by the name that `./dev bench` takes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from bench import programs
from bench.index import debuggers as index_debuggers
from bench.index import readers as index_readers
from bench.index import scaling as index_scaling
from bench.index import speed as index
from bench.link import corpus
from bench.link import facts as link_facts
from bench.link import lldb as link_lldb
from bench.link import scaling as link_scaling
from bench.link import speed as link
from bench.plugin import cost as plugin
from bench.plugin import googletest as plugin_tests
from bench.plugin import instructions as plugin_instructions
from bench.plugin import locality as plugin_locality
from bench.plugin import scaling as plugin_scaling
from bench.plugin import speed as plugin_speed
from bench.report import Report
from bench.shrink import debuggers as shrink_debuggers
from bench.shrink import frames as shrink_frames
from bench.shrink import speed as shrink
from bench.shrink import startup as shrink_startup
from bench.size import speed as size
from bench.verify import alarms as verify_alarms
from bench.verify import scaling as verify_scaling
from bench.verify import speed as verify

Inputs = TypeVar("Inputs")


@dataclass(frozen=True)
class Suite(Generic[Inputs]):
    # Builds what the work folder lacks of the inputs.
    prepare: Callable[[Path], Inputs]
    # Takes those inputs and a folder for outputs, and fills the report. A failed check raises.
    measure: Callable[[Inputs, Path, Report], None]


# docs/performance.md comes from these.
MEASURING: dict[str, Suite[Any]] = {
    "link": Suite(link.prepare, link.measure),
    "link_scaling": Suite(link_scaling.prepare, link_scaling.measure),
    "shrink": Suite(shrink.prepare, shrink.measure),
    "shrink_startup": Suite(shrink_startup.prepare, shrink_startup.measure),
    "index": Suite(index.prepare, index.measure),
    "index_scaling": Suite(index_scaling.prepare, index_scaling.measure),
    "verify": Suite(verify.prepare, verify.measure),
    "verify_scaling": Suite(verify_scaling.prepare, verify_scaling.measure),
    "size": Suite(size.prepare, size.measure),
    "plugin": Suite(plugin.prepare, plugin.measure),
    "plugin_speed": Suite(plugin_speed.prepare, plugin_speed.measure),
    "plugin_scaling": Suite(plugin_scaling.prepare, plugin_scaling.measure),
}
# These check answers, or are slow. docs/contributing.md lists them.
ON_REQUEST: dict[str, Suite[Any]] = {
    "swift": Suite(link.prepare_swift, link.measure_linkers),
    "link_facts": Suite(link_facts.prepare, link_facts.measure),
    "link_lldb": Suite(link_lldb.prepare, link_lldb.measure),
    "shrink_frames": Suite(shrink_frames.prepare, shrink_frames.measure),
    "shrink_debuggers": Suite(programs.build_for_checks, shrink_debuggers.measure),
    "index_readers": Suite(index_readers.prepare, index_readers.measure),
    "index_debuggers": Suite(index_debuggers.prepare, index_debuggers.measure),
    "verify_alarms": Suite(corpus.build, verify_alarms.measure),
    "plugin_tests": Suite(plugin_tests.prepare, plugin_tests.measure),
    "plugin_locality": Suite(plugin_locality.prepare, plugin_locality.measure),
    "plugin_profile": Suite(plugin_speed.prepare_profile, plugin_speed.measure_profile),
    "plugin_instructions": Suite(plugin_instructions.prepare, plugin_instructions.measure),
}
