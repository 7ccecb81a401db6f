"""The report for a terminal."""

import random
import unicodedata
import unittest

from programs import AWKWARD_TEXTS, sample


def columns(line):
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in line)


def words(text):
    return " ".join(text.split())


class Text(unittest.TestCase):
    def assert_fits_a_terminal(self, text):
        for line in text.split("\n"):
            self.assertLessEqual(columns(line), 80, line)
            self.assertTrue(line.isprintable(), repr(line))

    def test_the_first_screen_says_what_to_do(self):
        screen = "\n".join(sample("mixed", "text").splitlines()[:24])
        self.assertIn("1 action would save 10% of kernel time (predicted).", screen)
        self.assertIn("step_aos<float>: 1.00 ms -> 200 us a launch\nlattice.cu:3:\n", screen)
        self.assertIn("    3 | out[i].f[q] = f;", screen)
        self.assertIn("Store each of the 19 fields", screen)
        self.assertRegex(words(screen), "not counted above -+ 2. Reorder .* saves at most 7.20 ms")

    def test_waits_are_given_by_line_where_they_were_simulated(self):
        text = words(sample("mixed", "text"))
        self.assertEqual(text.count(" waits "), 1)
        self.assertIn("waits queue=65% dram=35% 60% queue at lattice.cu:3: out[i].f[q] = f;", text)
        self.assertIn("30% dram at offset 0x40", text)

    def test_a_kernel_that_the_model_misses_is_not_called_clean(self):
        text = words(sample("mispredicted", "text"))
        self.assertIn("which is not everything", text)
        self.assertIn("over 40% off, so only trials can price a cure: walk", text)

    def test_the_first_finding_has_a_picture(self):
        text = sample("mixed", "text")
        self.assertIn("\nlattice.cu:3: warning: store to argument 0", text)
        self.assertRegex(text, r"now +\|\+\.\+\.\|.* 32 sectors in 19 lines")
        self.assertRegex(text, r"cured \|####\| +4 sectors in 1 line")

    def test_a_report_without_trials_ends_with_the_command_that_adds_them(self):
        for form in ("text", "short"):
            last = sample("mixed", form).splitlines()[-1]
            self.assertEqual(last, "  warpgauge prove 'my run.wgp' -- PROGRAM [ARG...]")

    def test_says_what_to_leave_and_what_was_not_seen(self):
        text = words(sample("mixed", "text"))
        self.assertRegex(text, r"Leave alone.* all_fields.* lattice.cu:3: note: ")
        self.assertIn("gather+0x1a0: warning:", text)
        self.assertIn("saves at most 60%", text)
        self.assertIn("nothing is known of the accesses: hidden, with 38% of kernel time", text)
        self.assertIn("rank 1 needs 50% more GPU time", text)

    def test_one_line_with_several_arrays_is_told_once(self):
        text = sample("echoes", "text")
        self.assertEqual(text.count("\nlattice.cu:3: warning:"), 1)
        self.assertIn("likewise 'v' and 1 more array\n", text)

    def test_explains_each_kernel(self):
        text = words(sample("mixed", "text"))
        self.assertIn("bound l2, then dram", text)
        self.assertIn("load l2=100% dram=25%", text)
        self.assertIn("read L1 512 MB L2 160 MB DRAM 65.0 MB", text)

    def test_only_what_was_seen_is_called_clean(self):
        self.assertIn("Nothing to fix.", sample("cured", "text"))
        self.assertNotIn("Nothing to fix", sample("unseen", "text"))
        self.assertIn("Nothing to fix in what was seen", sample("unmodelled", "text"))
        self.assertIn("Not judged", sample("diff-unseen", "text"))
        self.assertNotIn("No regression", sample("diff-unseen", "text"))

    def test_the_short_report_has_the_notes_and_the_gaps(self):
        self.assertIn("note: The trace failed.", sample("text", "short", "The trace failed."))
        self.assertIn("accesses: hidden, with 38%", words(sample("mixed", "short")))

    def test_hundreds_of_kernels_stay_readable(self):
        text = sample("many", "text")
        self.assert_fits_a_terminal(text)
        self.assertLess(text.count("\n"), 1100)
        self.assertIn("and 470 more kernels", text)

    def test_a_diff_has_promise_and_achievement(self):
        text = words(sample("diff-mixed", "text"))
        self.assertRegex(text, r"step_aos<float> .* -> step_soa<float>")
        self.assertIn("promised 80%, achieved 75%", text)
        self.assertIn("lattice.cu:3: gone: store", text)

    def test_any_bytes_fit_and_hold_no_escape(self):
        chance = random.Random(1)
        pieces = [b" ", b"   ", b"/", b"\t", b"\x1b", b"\xff", "\u6e2c".encode(), b"a", b"b" * 39]
        mixtures = [b"".join(chance.choices(pieces, k=chance.randrange(60))) for _ in range(40)]
        for text in AWKWARD_TEXTS + mixtures:
            self.assert_fits_a_terminal(sample("text", "text", text))
            self.assert_fits_a_terminal(sample("diff-text", "text", text))


if __name__ == "__main__":
    unittest.main()
