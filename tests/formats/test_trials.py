"""Trials in every format, and the patch that holds those that a diff can."""

import csv
import io
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import sample, skip
from schemas import validated

PLAIN = "__global__ void solve(const float *in, float *out, int n) // HERE\n{\n}\n"
LIMIT = "__maxnreg__(64) "

# Each source, with « » around what the patch must add and ‹ › around what it must take away.
PATCHED = {
    "plain": "__global__ void «L»solve(const float *«R »in, float*« R» out, int n) { // HERE\n}\n",
    "template": """namespace ns {
template <class T, int N = (3 > 2)> __global__ void solve(const T *in, T *out, Pair<T, 2> p);
template <class T, int N>
static __global__ void
«L»solve(const T *«R »in /* rows, (all) */, // HERE
\t\tT *«R »const out, Pair<T, 2> p = {1, 2})
{
    puts("solve(float *a, float *b) {");
}
}
void run() { ns::solve<<<1, 1>>>(a, b, {}); }
""",
    "overloads": """// solve(float *in, float *out) {
__global__ void solve(int *in, int *out) {}
#define solve_all(in, out) \\
    solve(in, out) {}
template <> __global__ void «L»ns::solve<float>(float **«R »in, float *__restrict__ out) {
    out[0] = 1'000; // HERE
}
__global__ void solve(double *in, double *out) {}""",
    "arrays": "__global__ void «L»solve(float «(*R »in‹[8]›«)»[8], float «*R »out‹[]›) {} // HERE",
    "bounds": "__global__ void __launch_bounds__(f(1, 2)‹, 2›«, 4») solve(T *«R »a, T *«R »b)\n"
    "{ // HERE BOUNDS\n}\n",
    "limit": "\ufeff__global__ __maxnreg__(‹N›«64») void solve(T *«R »süß, T *«R »b) {} // HERE\n",
}

# Sources where __restrict__ cannot be written, and why.
REFUSED = {
    "__global__ void «L»solve(Floats in, float *out) {} // HERE\n": "typedef",
    "__global__ void «L»solve(float *ALIASED in, float *out) {} // HERE\n": "macro",
    "__global__ void «L»solve(View in, float *out) {} // HERE MEMBER\n": "members of a struct",
    "template <class... T> __global__ void «L»solve(T *...all) {} // HERE\n": "not those",
    "#define KERNEL(name) __global__ void name(T *a, T *b) {}\nKERNEL(solve) // HERE\n": "macro",
    "__global__ void solve(T *a, // HERE\n#if A\nT *b\n#endif\n) {}\n": "not plain",
    "__global__ void solve(T *a, T *b) {} // HERE \x1b[2J\n": "control characters",
}


def without(text, opening, closing):
    while opening in text:
        start = text.index(opening)
        text = text[:start] + text[text.index(closing, start) + 1 :]
    return text.translate({ord(mark): None for mark in "«»‹›"})


def before_and_after(marked):
    after = marked.replace("«L»", LIMIT).replace("R »", "__restrict__ »")
    return without(marked, "«", "»"), without(after.replace(" R»", " __restrict__»"), "‹", "›")


class WithSource(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def report(self, form, text=PLAIN, name="solver.cu"):
        self.source = self.folder / name
        self.source.write_bytes(text.encode())
        return sample("proven", form, self.source)


class Formats(WithSource):
    def test_text_gives_the_edit_and_what_must_stay_true(self):
        text = " ".join(self.report("text").split())
        self.assertIn("The run took 10.0 ms: 80% in kernels, 15% in copies, and 5.0% with", text)
        self.assertIn("1 action would save 40% of the run (measured).", text)
        self.assertIn("Declare 'in' and 'out' as T *__restrict__; 'in' can point to const.", text)
        self.assertIn("Must stay true: These arrays never overlap", text)
        self.assertIn("coarsen 4: differs, as 12 bytes differ", text)
        self.assertNotIn("warpgauge prove", text + self.report("short"))

    def test_json(self):
        report = validated("report", self.report("json"))
        (action,), (kernel,) = report["actions"], report["kernels"]
        self.assertEqual((action["cures"], action["saved_us"]), (["restrict", "registers"], 4000))
        self.assertEqual((action["evidence"], action["locations"][0]["line"]), ("measured", 1))
        self.assertEqual([trial["us"] for trial in kernel["trials"]], [500, 800, None])
        self.assertEqual(kernel["untried"], [{"cures": ["swap-axes"], "reason": "it has one axis"}])
        self.assertEqual((kernel["proven_us"], report["program"]["idle_us"]), (500, 500))

    def test_csv_and_sarif(self):
        (row,) = csv.DictReader(io.StringIO(self.report("csv")))
        self.assertEqual((row["proven_us"], row["proven_cures"]), ("500.0", "restrict registers"))
        (result,) = json.loads(self.report("sarif"))["runs"][0]["results"]
        self.assertEqual(result["ruleId"], "action/restrict")
        self.assertEqual(result["properties"]["evidence"], "measured")


class Patch(WithSource):
    def assert_patches(self, marked, name="solver.cu"):
        before, after = before_and_after(marked)
        patch = self.report("patch", before, name)
        if before != after:
            command = ["git", "apply", "--whitespace=nowarn"]
            subprocess.run(command, input=patch.encode(), cwd=self.folder, check=True)
        self.assertEqual(self.source.read_bytes().decode(), after)
        self.assertEqual("\n--- " in patch, before != after)
        return patch

    def test_plain_definitions(self):
        for name, marked in PATCHED.items():
            for ending in ("\n", "\r\n"):
                with self.subTest(name=name, ending=ending):
                    patch = self.assert_patches(marked.replace("\n", ending))
                    self.assertIn("1.00 ms -> 500 us, measured, with identical results", patch)

    def test_awkward_paths(self):
        for name in ("my solver.cu", "größe 1.cu", 'a"b\\c\t.cu'):
            self.assert_patches(PATCHED["plain"], name)

    def test_says_what_was_left_and_keeps_what_was_proven_alone(self):
        for marked, reason in REFUSED.items():
            with self.subTest(marked):
                patch = self.assert_patches(marked)
                self.assertRegex(patch, f"# Left: restrict \\+ registers 64 in .*{reason}")
                self.assertNotIn("\x1b", patch)

    def test_without_trials_it_names_the_command(self):
        self.assertIn("warpgauge prove 'my run.wgp'", sample("mixed", "patch"))


if __name__ == "__main__":
    if not shutil.which("git"):
        skip("needs git")
    unittest.main()
