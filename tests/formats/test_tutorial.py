"""The tutorial's first profile, against what its edits gave on the same H100."""

import re
import shutil
import subprocess
import tempfile
import unittest

from programs import ROOT, warpgauge

TUTORIAL = ROOT / "docs/tutorial"
ACHIEVED_PERCENT = 76


class Tutorial(unittest.TestCase):
    def test_a_few_actions_name_the_experts_edits_and_keep_their_promise(self):
        profile = ROOT / "tests/recordings/proven/euler.wgp"
        text = warpgauge("report", profile, "--gpu", "h100", check=True).stdout
        actions = re.findall(r"^\d+\. [^[]*\[([^]]*)\]", text, re.MULTILINE)
        cures = set(re.findall(r"[\w-]+", " ".join(actions)))
        self.assertLessEqual(len(actions), 10)
        self.assertLessEqual(
            {"pin-memory", "reduce-atomics", "swap-axes", "struct-of-arrays"}, cures
        )
        self.assertNotIn("split-loop", cures)
        (promised,) = re.findall(r"actions would save (\d+)% of the run", text)
        self.assertAlmostEqual(int(promised), ACHIEVED_PERCENT, delta=10)

    def test_the_patches_apply_in_turn(self):
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(TUTORIAL / "euler.cu", folder)
            for name in "round1.patch", "round2.patch":
                done = subprocess.run(["git", "apply", TUTORIAL / name], cwd=folder, check=False)
                self.assertEqual(done.returncode, 0, name)


if __name__ == "__main__":
    unittest.main()
