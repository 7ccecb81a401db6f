"""Copies, memsets, waits and call sites, as they reach the profile."""

import random
import shutil
import sqlite3
import sys
import unittest
from collections import Counter
from contextlib import closing
from pathlib import Path

from bench import FAKES, Bench

LINES = (Path(__file__).resolve().parent / "fake" / "operations.c").read_text().splitlines()
BYTES = 100003  # The fake copies one in each ns.
SCRIPT = """\
import ctypes as c, sys, threading
import package
cuda = c.CDLL("libcuda.so.1")
context, module, kernel, data = (c.c_void_p() for _ in range(4))
cuda.cuInit(0), cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0), cuda.cuCtxSetCurrent(context)
cuda.cuModuleLoadData(c.byref(module), open(sys.argv[1], "rb").read())
cuda.cuModuleGetFunction(c.byref(kernel), module, b"solve")
cuda.cuMemAlloc_v2(c.byref(data), c.c_size_t(1 << 20))
arguments = (c.c_void_p * 2)(c.addressof(data), c.addressof(rounds := c.c_uint64(1)))
package.call(cuda.cuLaunchKernel, kernel, 8, 1, 1, 256, 1, 1, 0, None, arguments, None)
for _ in range(2):
    package.call(cuda.cuMemcpyHtoD_v2, data, b"four", c.c_size_t(4))
    package.call(cuda.cuMemcpyHtoD_v2, data, b"fives", c.c_size_t(5))
thread = threading.Thread(target=lambda: cuda.cuCtxSynchronize())
thread.start(), thread.join()
"""


def word_at(line):
    return line and LINES[line - 1].split()[-1]


class Operations(Bench):
    executable = FAKES / "fake_operations"

    def program(self, steps):
        return [self.executable, self.cubin, *steps.split()]

    def query(self, text):
        with closing(sqlite3.connect(self.folder / "run.wgp")) as profile:
            return profile.execute(text).fetchall()

    def operations(self, columns, where="kind != 'pause'"):
        tables = "operation JOIN call_site ON call_site.id = call_site"
        return self.query(f"SELECT {columns} FROM {tables} WHERE {where} ORDER BY start_ns")

    def launch_sites(self):
        tables = "class JOIN call_site ON call_site.id = call_site"
        return self.query(f"SELECT api, file, line FROM {tables}")

    def words(self):
        return [word_at(line) for (line,) in self.operations("line")]

    def wall_ns(self):
        return self.query("SELECT wall_ns FROM run")[0][0]

    def test_each_kind_has_its_name_range_and_line(self):
        self.environment["FAKE_TROUBLE"] = "own-transfers"
        self.profile("upload launch launch push memset=64 pop refused pin queue waits")
        self.assertEqual(
            self.operations("kind, api, bytes, pageable, nvtx_range"),
            [
                ("copy to device", "cudaMemcpy", BYTES, 1, None),
                ("memset", "cuMemsetD8Async", 64, 0, "step"),
                ("copy to device", "cuMemcpyHtoDAsync", BYTES, 0, None),
                *[("wait", "cuCtxSynchronize", None, 0, None)] * 2,
            ],
        )
        self.assertEqual(self.words(), ["upload", "memset", "queue", "first-wait", "second-wait"])
        first, memset, second = self.operations("device_address, host_address", "bytes")
        self.assertTrue(first == second and all(first) and memset == (first[0], None))
        ((api, file, line),) = self.launch_sites()
        self.assertEqual((api, word_at(line)), ("cuLaunchKernel", "launch"))
        self.assertIn((file,), self.query("SELECT path FROM source WHERE zstd NOT NULL"))
        self.assertNotIn("-g", " ".join(self.report()["notes"]))

    def test_wall_time_runs_from_the_first_copy_to_the_last(self):
        self.profile("upload launch upload")
        self.assertAlmostEqual(self.wall_ns(), 2 * BYTES, delta=BYTES / 2)
        self.assertLess(self.operations("start_ns")[0][0], 0)

    def test_a_run_whose_only_kernel_faults_can_be_read(self):
        self.execute(
            [*self.profiler(), *super().program("device=0 constant=1 null-pointer solve=1")], 2
        )
        self.assertFalse(self.report()["complete"])

    def test_classes_of_one_shape_have_their_own_lines(self):
        self.profile("launch relaunch=100 " * 8)
        words = {word_at(line) for _, _, line in self.launch_sites()}
        self.assertEqual(words, {"launch", "relaunch"})

    def test_a_launch_is_marked_if_its_arguments_repeat(self):
        self.profile("relaunch=1 relaunch=2 relaunch=1 relaunch=3 relaunch=3")
        marks = self.query("SELECT flags & 256 > 0 FROM launch ORDER BY start_ns")
        self.assertEqual([mark for (mark,) in marks], [0, 0, 1, 0, 1])

    def test_without_lines_the_function_is_named(self):
        self.executable = FAKES / "fake_operations_plain"
        self.profile("upload launch")
        self.assertEqual(self.operations("api, file"), [("cudaMemcpy in upload", None)])
        self.assertEqual(self.launch_sites(), [("cuLaunchKernel in take_step", None, None)])
        self.assertEqual(sum("with -g" in note for note in self.report()["notes"]), 1)
        self.assertNotIn("with -g", self.stderr)

    def test_a_program_that_was_replaced_gives_no_lines(self):
        self.executable = shutil.copy(self.executable, self.folder)
        replace = ["sh", "-c", '"$0" "$@" && touch -d 2001-01-01 "$0"']
        self.execute([*self.profiler(), *replace, *self.program("upload launch")])
        self.assertEqual(self.operations("api, file"), [("cuMemcpyHtoD", None)])

    def test_a_change_to_any_byte_is_seen(self):
        places = [0, BYTES - 1, *random.Random(1).sample(range(BYTES), 30)]
        self.profile("launch upload " + " ".join(f"change={at} upload upload" for at in places))
        self.assertEqual(self.operations("unchanged"), [(0,), *[(0,), (1,)] * len(places)])

    def test_a_queued_copy_of_pinned_memory_is_never_unchanged(self):
        self.profile("launch queue queue pin upload queue upload upload")
        self.assertEqual([same for (same,) in self.operations("unchanged")], [0, 1, 1, 0, 0, 1])

    def test_known_stacks_are_told_apart(self):
        self.profile("launch waits=10000 threads=20")
        self.assertEqual(self.words(), ["first-wait", "second-wait"] * 10020)

    def test_past_the_limit_of_stacks_no_line_is_guessed(self):
        self.profile("launch waits stacks=9000 waits")
        words = self.words()
        for number, word in enumerate(words[2:-2]):
            self.assertIn(word, (("even-wait", "odd-wait")[number % 2], None))
        self.assertTrue(words[100] and not words[-3])
        self.assertEqual(words[-2:], ["first-wait", "second-wait"])
        self.assert_noted(self.report(), "too many different stacks")

    def test_waits_past_the_limit_do_not_crowd_out_copies(self):
        self.profile("launch waits=250001 upload", "--pass cupti")
        counts = dict(self.query("SELECT kind, count(*) FROM operation GROUP BY kind"))
        self.assertEqual((counts["wait"], counts["copy to device"]), (500000, 1))
        self.assertTrue(self.query("SELECT 1 FROM note WHERE text LIKE '%first 500000 waits%'"))

    def test_what_is_out_of_scope_is_not_idle_time(self):
        for options, begin, end in (
            ("--nvtx-include step/", "push", "pop"),
            ("--profile-from-start off", "profiler=1", "profiler=0"),
        ):
            self.profile(f"queue {begin} upload launch {end} launch=9000 " * 2, "-f " + options)
            self.assertEqual(self.operations("api, unchanged"), [("cudaMemcpy", 0)] * 2)
            self.assertAlmostEqual(self.wall_ns(), 2 * BYTES, delta=BYTES / 2)

    def test_compiling_is_left_out_and_other_idle_time_is_not(self):
        self.profile("launch idle-ms=500 load launch idle-ms=30 launch idle-ms=2 load launch")
        self.assertAlmostEqual(self.wall_ns(), 32e6, delta=1e6)
        self.assert_noted(self.report(), "another 500 ms")

    def test_numbers_choose_the_time_between_two_launches(self):
        self.profile("upload launch upload launch memset launch upload launch", "-s 1 -c 2")
        self.assertEqual(self.words(), ["memset"])
        self.assertLess(self.wall_ns(), BYTES)

    def test_choosing_kernels_leaves_the_wall_time_unknown(self):
        self.profile("upload launch waits", "-k solve")
        self.assertEqual(self.words(), [])
        self.assertFalse(self.wall_ns())
        self.assertEqual(word_at(self.launch_sites()[0][2]), "launch")
        self.assert_noted(self.report(), "chosen by name")

    @unittest.skipIf(sys.version_info >= (3, 13), "this Python gives no lines")
    def test_python_lines_lie_outside_packages(self):
        packages, script = self.folder / "site-packages", self.folder / "größe €𝄞.py"
        packages.mkdir()
        (packages / "package.py").write_text("def call(f, *arguments):\n    f(*arguments)\n")
        script.write_text(SCRIPT)
        self.environment["PYTHONPATH"] = str(packages)
        self.execute([*self.profiler(), sys.executable, "-B", script, self.cubin])
        self.assertEqual(self.launch_sites(), [("cuLaunchKernel", str(script), 10)])
        self.assertEqual(
            Counter(self.operations("bytes, file, line")),
            {(4, str(script), 12): 2, (5, str(script), 13): 2, (None, None, None): 1},
        )
        self.assertNotIn("with -g", " ".join(self.report()["notes"]))


if __name__ == "__main__":
    unittest.main()
