"""The helpers of scripts/record and scripts/accuracy, on made-up measurements."""

import tempfile
import unittest
from pathlib import Path

from validation import tables, tsv
from validation.programs import BY_NAME
from validation.results import Result


def pair(program, card, name, before_us, after_us):
    """Its cure is promised to save half."""
    kernel = {"launches": 1, "findings": [], "predicted_us": 100, "predicted_fixed_us": 50}
    return [
        Result(BY_NAME[program], card, (own, "", ""), [kernel | {"name": own}], us, {}, None)
        for own, us in ((f"{name}_before", before_us), (f"{name}_after", after_us))
    ]


class Scripts(unittest.TestCase):
    def test_a_card_that_lacks_a_pair_leaves_its_cells_empty(self):
        results = [
            *pair("patterns", "h100", "axes", 100, 20),
            *pair("pairs", "h100", "halo", 100, 60),
            *pair("pairs", "h200", "halo", 100, 55),
        ]
        _, *rows = tables.gain_details(results)
        self.assertEqual(
            [[row[0], *row[3:7]] for row in rows],
            [["axes", "80.0", "50.0", "", ""], ["halo", "40.0", "50.0", "45.0", "50.0"]],
        )

    def test_an_empty_measurement_keeps_the_old_table(self):
        rows = [{"kernel": "axes_before", "us": "1188.7"}]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "times.tsv")
            tsv.write(path, rows)
            with self.assertRaisesRegex(ValueError, "nothing was measured"):
                tsv.write(path, [])
            self.assertEqual(tsv.read(path), rows)


if __name__ == "__main__":
    unittest.main()
