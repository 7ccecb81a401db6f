"""Uses the HTML report as a reader would. A console message or a request fails any test."""

import json
import tempfile
import unittest
from pathlib import Path

import browser
from programs import AWKWARD_TEXTS, LBM_PROFILE, sample, warpgauge
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

PATTERNS_PROFILE = LBM_PROFILE.with_name("patterns.wgp")


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = browser.start()
        cls.addClassCleanup(cls.browser.quit)
        cls.folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(cls.folder.cleanup)
        cls.pages = 0

    def setUp(self):
        self.browser.get("about:blank")
        browser.requested_urls(self.browser)
        self.opened = set()

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(set(browser.requested_urls(self.browser)) - {"data:,"}, self.opened)

    def open(self, page):
        Page.pages += 1
        path = Path(self.folder.name) / f"{Page.pages}.html"
        path.write_text(page)
        self.opened.add(path.as_uri())
        self.browser.get(path.as_uri())

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def wait_for(self, selector):
        return WebDriverWait(self.browser, 30, 0.02).until(lambda _: self.texts(selector))

    def click(self, text):
        self.browser.find_element("xpath", f"(//a|//button)[contains(., '{text}')]").click()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def test_the_lbm_recording(self):
        self.open(warpgauge("report", LBM_PROFILE, "--format", "html", check=True).stdout)
        self.assertRegex(self.texts("h1")[0], r"^\d+ actions? would save \d+% of kernel time")
        self.assertIn("struct", self.texts("details[open] summary .chip"))
        self.assertTrue(self.texts("details[open] .source .flagged"))
        self.assertEqual(len(self.texts("details[open] .warps")[0].split("Lane ")) - 1, 2 * 32)
        self.click("takes its time")
        self.assertIn("Load on each resource", self.wait_for(".panels h3"))
        self.assertTrue(self.texts(".source .remark"))
        self.click("Calibration")
        self.assertGreater(len(self.wait_for("svg circle")), 50)
        self.assertTrue(self.texts("svg polyline"))

    def test_now_is_the_measured_time(self):
        arguments = ("report", "-k", "one_field_before", PATTERNS_PROFILE, "--format")
        (kernel,) = json.loads(warpgauge(*arguments, "json").stdout)["kernels"]
        self.open(warpgauge(*arguments, "html").stdout)
        self.assertIn(f"Now{kernel['measured_us']:.0f}", "".join(self.texts("summary .bars")))

    def boxes(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])].map((e) => {
            const box = e.getBoundingClientRect(); return [box.left, box.right]; })"""
        return self.browser.execute_script(script, selector)

    def test_the_waterfall_steps_down_through_the_actions(self):
        self.open(warpgauge("report", LBM_PROFILE, "--format", "html", check=True).stdout)
        today, *steps, after = self.boxes(".fall b")
        self.assertEqual(len(steps), int(self.texts("h1")[0].split()[0]))
        edge = today[1]
        for left, right in steps:
            self.assertAlmostEqual(right, edge, delta=1)
            edge = left
        self.assertAlmostEqual(after[1], edge, delta=1)
        self.assertIn("warpgauge prove ", self.texts("main > :last-child code")[0])

    def test_the_picture_of_arrays(self):
        self.open(warpgauge("report", LBM_PROFILE, "--format", "html", check=True).stdout)
        self.click("Arrays")
        self.assertLessEqual({"R", "W"}, set(self.wait_for(".matrix .use")))
        self.assertIn("76 B records", " ".join(self.texts(".matrix thead th")))
        self.browser.find_element("css selector", ".matrix a").click()
        self.assertIn("Time per launch", self.wait_for(".panels h3"))

    def test_waits_are_given_by_line(self):
        self.open(sample("mixed", "html"))
        self.click("Kernels")
        self.click("step_aos")
        first, second = self.wait_for(".stalls tbody tr")
        self.assertRegex(first, r"lattice\.cu:3 The queue to L1\s*60%\s*out\[i\]")
        self.assertRegex(second, r"offset 0x40 Loads from DRAM\s*30%")

    def test_trials_are_told_from_predictions(self):
        source = Path(self.folder.name) / "solver.cu"
        source.write_text("__global__ void solve(const float *in, float *out) {} // HERE\n")
        self.open(sample("proven", "html", source))
        self.assertEqual(self.texts(".action summary .chip"), ["measured"])
        self.assertIn("never overlap", self.texts(".action .callout")[1])
        self.assertEqual(self.texts(".waterfall .legend span")[1], "Copies 15%")
        self.assertEqual(self.texts(".invitation"), [])
        self.click("ns::solve")
        self.assertEqual(self.wait_for(".trials .chip"), ["identical", "identical", "differs"])

    def test_five_hundred_kernels_sort_and_search(self):
        self.open(sample("many", "html"))
        self.press("/")
        self.assertEqual(len(self.wait_for("tbody tr")), 500)
        self.assertEqual(self.texts("tbody .chip")[:2], ["struct", "strided (harmless)"])
        self.click("Predicted")
        self.assertEqual(self.texts("tbody a")[0], "kernel_0<double>")
        self.click("Predicted")
        names = self.texts("tbody a")
        self.assertEqual((names[0], names[-1]), ("kernel_498<double>", "kernel_499<float>"))
        self.press("/", "STRUCT kernel_49")
        self.assertEqual(self.texts("tbody a"), ["kernel_495<float>", "kernel_490<double>"])
        self.click("kernel_490")
        self.assertIn("32 sectors in 19 cache lines", self.wait_for("figcaption")[0])
        self.browser.back()
        self.assertEqual(len(self.wait_for("tbody tr")), 2)

    def test_the_keyboard_opens_a_finding(self):
        self.open(sample("mixed", "html"))
        for _ in range(24):
            self.press(Keys.TAB)
            if "all_fields" in self.browser.switch_to.active_element.text:
                break
        self.press(Keys.ENTER)
        self.assertIn("19 fields", self.wait_for("details.tone-harmless[open] .callout")[0])
        self.assertIn("Not seen ", self.texts("h2"))

    def test_like_findings_are_folded(self):
        self.open(sample("echoes", "html"))
        self.assertEqual(self.texts(".echoes > summary"), ["Likewise 'v', 'w'"])
        self.assertEqual(set(self.texts(".finding h3 code")), {"lattice.cu:3: "})

    def test_a_diff_shows_promise_and_achievement(self):
        self.open(sample("diff-mixed", "html"))
        self.assertEqual(self.texts("details[open] .name"), ["step_aos<float> → step_soa<float>"])
        self.assertIn("Promised80%Achieved75%", self.texts("details[open] .bars"))
        self.click("step_aos")
        self.assertIn("struct", self.wait_for(".remark")[0])

    def test_only_what_was_seen_is_called_clean(self):
        self.open(sample("unmodelled", "html"))
        self.assertEqual(self.texts("h1"), ["Nothing to fix in what was seen"])
        self.open(sample("diff-unseen", "html"))
        self.assertEqual(self.texts(".callout b"), ["Not judged: ", "Slowdown: "])

    def test_follows_the_system_until_told_otherwise(self):
        script = "return getComputedStyle(document.body).backgroundColor"
        colours = {}
        for scheme in ("light", "dark"):
            browser.prefer_scheme(self.browser, scheme)
            self.open(sample("empty", "html"))
            colours[scheme] = self.browser.execute_script(script)
        self.assertNotEqual(colours["light"], colours["dark"])
        self.click("Light or dark")
        self.assertEqual(self.browser.execute_script(script), colours["light"])

    def test_text_stays_text(self):
        self.open(sample("text", "html", b" ".join(AWKWARD_TEXTS)))
        self.assertTrue(self.texts(".finding .source")[0].startswith("1</script><img src=x"))
        self.assertEqual((len(self.texts("script")), self.texts("img")), (2, []))


if __name__ == "__main__":
    unittest.main()
