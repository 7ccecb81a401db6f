"""Sources with unusual names and line ends, from the compiler to the report."""

import os
import subprocess
import unittest

from bench import SOURCE, Bench


class SourceNames(Bench):
    def test_accents_and_carriage_returns(self):
        source = self.folder / "sub" / "größe.cu"
        source.parent.mkdir()
        source.write_text(SOURCE.read_text().replace("data", "größe").replace("\n", "\r"))
        self.cubin = self.folder / "other.cubin"
        options = ["-cubin", "-lineinfo", "-arch=sm_90", "-o", self.cubin, source]
        subprocess.run([os.environ["WG_NVCC"], *options], check=True)
        self.profile("solve=10")
        (kernel,) = self.report()["kernels"]
        location = self.place_of_finding(kernel)
        self.assertTrue(location["file"].endswith("/sub/größe.cu"), location)
        self.assertRegex(location["text"], r"^ +größe\[.* flagged$")
        self.assertIn("'größe'", " ".join(f["description"] for f in kernel["findings"]))


if __name__ == "__main__":
    unittest.main()
