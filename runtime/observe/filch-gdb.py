"""gdb commands for programs that use filch: `filch workers` and `filch backtrace`. Load them with `source`.

They only read memory, so they work on core files too. They need the library's debug information.
"""

from __future__ import annotations

import re
from contextlib import contextmanager
from typing import Iterator

import gdb

MOST_TASKS_SHOWN = 20
RUNNER_PREFIX = "filch_run_of_"
THIEVES = ("filch_work_until", "filch_try_to_steal")


# ---- Threads and frames ----


@contextmanager
def selection_kept() -> Iterator[None]:
    if not gdb.selected_inferior().threads():
        raise gdb.GdbError("The program is not running.")
    thread, frame = gdb.selected_thread(), gdb.selected_frame()
    try:
        yield
    finally:
        thread.switch()
        frame.select()


def all_threads() -> list[gdb.InferiorThread]:
    return sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num)


def member_of(thread: gdb.InferiorThread) -> gdb.Value:
    thread.switch()
    try:
        return gdb.parse_and_eval("filch_self")["member"]
    except gdb.error as error:
        raise gdb.GdbError(f"Cannot read filch's state. Was the library built with -g? gdb says: {error}") from error


def frames_of(thread: gdb.InferiorThread) -> list[gdb.Frame]:
    """Innermost first. A frame can be read only while its thread is selected."""
    thread.switch()
    frames = [gdb.newest_frame()]
    while (older := frames[-1].older()) is not None:
        frames.append(older)
    return frames


def variables_of(frame: gdb.Frame) -> Iterator[gdb.Value]:
    """The local variables that lie in memory."""
    try:
        block: gdb.Block | None = frame.block()
    except RuntimeError:  # The function has no debug information.
        return
    while block is not None:
        for symbol in block:  # type: ignore[attr-defined]
            if symbol.is_variable or symbol.is_argument:
                value = symbol.value(frame)
                if not value.is_optimized_out and value.address is not None:
                    yield value
        block = block.superblock if block.function is None else None


def level_holding(frames: list[gdb.Frame], address: int) -> int | None:
    """The frame whose part of the stack holds the address. Inlined calls share a part, so their variables decide."""
    pointers = [int(frame.read_register("sp")) for frame in frames]
    for last in range(len(frames) - 1):
        if pointers[last] <= address < pointers[last + 1]:
            first = pointers.index(pointers[last])
            for level in range(first, last + 1):
                if any(0 <= address - int(each.address) < each.type.sizeof for each in variables_of(frames[level])):
                    return level
            return first
    return None


# ---- Naming work ----


def function_at(pointer: gdb.Value) -> gdb.Symbol | None:
    block: gdb.Block | None = gdb.selected_inferior().progspace.block_for_pc(int(pointer))
    function = None
    while block is not None:  # The outermost, since the first instruction may belong to an inlined call.
        function = block.function or function
        block = block.superblock
    return function


def name_at(pointer: gdb.Value) -> str:
    function = function_at(pointer)
    return function.name if function is not None else pointer.format_string()


def pointer_as(pointer: gdb.Value, type_name: str, user: gdb.Symbol) -> gdb.Value:
    """Looks the type up where `user` was compiled, since two files may each have their own."""
    return pointer.cast(gdb.lookup_type(type_name, user.symtab.static_block()).pointer())


def describe_task(record: gdb.Value) -> str:
    runner = function_at(record["run"])
    if runner is None:
        return f"a task without debug information: {record['run'].format_string()}"
    if runner.name == "run_stolen_part":
        part = pointer_as(record, "struct part", runner)
        split = part["split"]
        body = split["folding"]["fold"] if split["folding"] else split["body"]
        return f"{name_at(body)} over [{int(part['begin'])}, {int(part['end'])})"
    if runner.name == "run_joined_call":
        return name_at(pointer_as(record, "struct joined_call", runner)["function"])
    match = re.search(RUNNER_PREFIX + r"(\w+)", runner.name)
    if match is None:
        return runner.name
    typed = pointer_as(record, f"struct filch_record_of_{match[1]}", runner).dereference()
    fields = [field for field in typed.type.fields() if re.fullmatch(r"filch_\d", field.name or "")]
    return f"{match[1]}({', '.join(typed[field].format_string(max_elements=16, max_depth=2) for field in fields)})"


# ---- Stolen work ----


def work_in(frames: list[gdb.Frame], level: int) -> gdb.Value | None:
    """The work that a frame took from another thread, if it is running any. A loop's caller takes its own shares."""
    if frames[level].name() != "run_stolen_work":
        return None
    work = next(frame for frame in frames[level:] if frame.name() in THIEVES).read_var("work")
    return None if work["origin"]["waiter"] == gdb.parse_and_eval("filch_self")["member"] else work


def describe_work(work: gdb.Value) -> str:
    if work["record"]:
        return describe_task(work["record"])
    return "a group's tasks" if work["request"] else f"share {int(work['share'])} of a loop"


def first_level_in_scope(frames: list[gdb.Frame], member: gdb.Value, scope: gdb.Value) -> int:
    """Passes over the work that the member has stolen since it was in the scope."""
    later_subjects = set()
    inner = member["scope"]
    while inner and inner != scope:
        later_subjects.add(int(inner["subject"]))
        inner = inner["outer"]
    first = 0
    for level in range(len(frames)):
        work = work_in(frames, level)
        if work is not None and int(work["origin"]["subject"]) in later_subjects:
            first = level + 1
    return first


def find_spawner(origin: gdb.Value) -> tuple[gdb.InferiorThread, int, bool] | None:
    """A thread, a frame's level, and whether that is the very frame. The thread may be visiting another runtime."""
    owners = [thread for thread in all_threads() if member_of(thread) == origin["waiter"]]
    for thread in owners or all_threads():
        level = level_holding(frames_of(thread), int(origin["subject"]))
        if level is not None:
            return thread, level, True
    if not owners:
        return None
    return owners[0], first_level_in_scope(frames_of(owners[0]), origin["waiter"], origin["parent"]), False


def print_frames(first: int, end: int) -> None:
    listing = gdb.execute(f"backtrace -no-filters {end}", to_string=True) or ""
    for text in re.split(r"^(?=#\d)|^\(More stack frames.*\n", listing, flags=re.MULTILINE)[1:][first:end]:
        gdb.write(text)


def print_backtrace(thread: gdb.InferiorThread) -> None:
    first = 0
    seen = set()
    gdb.write(f"Thread {thread.num}:\n")
    while True:
        frames = frames_of(thread)
        steals = (level for level in range(first, len(frames)) if work_in(frames, level) is not None)
        end = next(steals, len(frames))
        work = work_in(frames, end) if end < len(frames) else None
        # A task that has just been reported done may have lost its spawner.
        if work is None or (thread.num, end) in seen:
            return print_frames(first, len(frames))
        seen.add((thread.num, end))
        if work["record"] and not work["record"]["run"]:
            return print_frames(first, len(frames))
        print_frames(first, end)
        what, verb = describe_work(work), "spawned" if work["record"] else "begun"
        spawner = find_spawner(work["origin"])
        if spawner is None:
            return gdb.write(f"--- {what} was stolen from a thread that cannot be found ---\n")
        thread, first, is_exact = spawner
        place = "here" if is_exact else "in one of these frames"
        gdb.write(f"--- stolen from thread {thread.num}: {what}, {verb} {place} ---\n")


# ---- Workers ----


def queued_indices(deque: gdb.Value) -> range:
    top = int(deque["top"])
    if deque["cursor"]:
        return range(top, int(deque["cursor"]["bottom"]))
    count = (int(deque["split_word"]) - top) % 2**32  # A detached deque is all public. See split_word.h.
    return range(top, top + count if count < 2**31 else top)


def is_inside_work(frames: list[gdb.Frame]) -> bool:
    return any(frame.name() in ("run_stolen_work", "filch_runner_perform") for frame in frames)


def activity_of(member: gdb.Value, thread: gdb.InferiorThread) -> str:
    frames = frames_of(thread)
    for level, frame in enumerate(frames):
        work = work_in(frames, level)
        if work is not None:
            return f"running {describe_work(work)}"
        if frame.name() == "run_stolen_work":
            return "running a share of its own loop"
        if frame.name() == "filch_runner_perform":
            return "running a pool's jobs"
        if frame.name() == "filch_work_until":
            return "waiting for stolen work" if member["is_caller"] or is_inside_work(frames[level + 1 :]) else "idle"
    return "running its own code" if member["is_caller"] else "starting or stopping"


def print_member(member: gdb.Value, thread: gdb.InferiorThread | None) -> None:
    indices = queued_indices(member["deque"])
    if thread is None and not indices:
        return
    role = "caller" if member["is_caller"] else f"worker {int(member['worker_index'])}"
    state = f"thread {thread.num}, {activity_of(member, thread)}" if thread else "its thread is elsewhere"
    if member["is_stand_in"]:
        role, state = "fiber", f"thread {thread.num}" if thread else "suspended"
    gdb.write(f"  {role}: {state}, {len(indices)} queued\n")
    ring = member["deque"]["ring"]
    for index in indices[:MOST_TASKS_SHOWN]:
        entry = ring["slots"][index % int(ring["capacity"])]
        gdb.write(f"    {describe_task(entry.cast(gdb.lookup_type('filch_detail_record').pointer()))}\n")
    if len(indices) > MOST_TASKS_SHOWN:
        gdb.write(f"    and {len(indices) - MOST_TASKS_SHOWN} newer ones\n")
    if wanted := int(member["requests"]["count"]):
        gdb.write(f"    groups that want help: {wanted}\n")


def print_workers() -> None:
    members = [(member, thread) for thread in all_threads() if (member := member_of(thread))]
    threads = {int(member): thread for member, thread in members}
    runtimes = {int(member["runtime"]): member["runtime"] for member, _ in members}
    if not runtimes:
        gdb.write("No thread is in a runtime.\n")
    for address, runtime in runtimes.items():
        gdb.write(f"Runtime {address:#x}, workers: {int(runtime['worker_count'])}\n")
        for array, count in ("callers", "callers_made"), ("workers", "workers_made"):
            for index in range(int(runtime[count])):
                member = runtime[array][index]
                print_member(member, threads.get(int(member)))
        stand_in = runtime["stand_ins"]["made"]
        while stand_in:
            print_member(stand_in, threads.get(int(stand_in)))
            stand_in = stand_in["stand_in"]["next_made"]


# ---- Commands ----


class Filch(gdb.Command):
    """Look inside the filch runtime."""

    def __init__(self) -> None:
        super().__init__("filch", gdb.COMMAND_STATUS, gdb.COMPLETE_NONE, True)


class Workers(gdb.Command):
    """List the threads of each runtime, what they are doing, and their queued tasks, oldest first."""

    def __init__(self) -> None:
        super().__init__("filch workers", gdb.COMMAND_STATUS, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument.strip():
            raise gdb.GdbError("filch workers takes no argument.")
        with selection_kept():
            print_workers()


class Backtrace(gdb.Command):
    """Print this thread's backtrace, continuing each stolen task into the function that spawned it.
    Frames keep their own thread's numbers, so "thread T" and then "frame N" selects one."""

    def __init__(self) -> None:
        super().__init__("filch backtrace", gdb.COMMAND_STACK, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument.strip():
            raise gdb.GdbError("filch backtrace takes no argument.")
        with selection_kept():
            thread = gdb.selected_thread()
            member_of(thread)  # Without debug information, say so instead of missing every steal.
            print_backtrace(thread)


Filch()
Workers()
Backtrace()
