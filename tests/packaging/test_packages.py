"""The .deb and the tarball, unpacked away from the checkout."""

import platform
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import BUILD, LBM_PROFILE, ROOT, skip

COMMANDS = ["calibrate", "profile", "prove", "report", "diff", "tune", "doctor"]


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def version_of(text):
    return tuple(map(int, text.split(".")))


class Packages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        quick = "CPACK_DEBIAN_COMPRESSION_TYPE=none"
        output_of("cpack", "-B", cls.folder, "-D", quick, cwd=BUILD)
        (cls.deb,), (tarball,) = cls.folder.glob("*.deb"), cls.folder.glob("*.tar.gz")
        cls.moved = cls.folder / "mes données"
        cls.moved.mkdir()
        output_of("dpkg-deb", "--extract", cls.deb, cls.folder / "root")
        output_of("tar", "-C", cls.moved, "--strip-components=1", "-xf", tarball)
        cls.installed = cls.folder / "root/usr"
        cls.program = cls.installed / "bin/warpgauge"

    def programs(self):
        files = [*self.moved.glob("bin/*"), *self.moved.glob("lib/**/*")]
        return [f for f in files if f.is_file() and f.read_bytes().startswith(b"\x7fELF")]

    def options_of(self, command):
        text = output_of(self.program, command, "--help")
        self.assertIn("Example", text)
        return set(re.findall(r"^ +(?:-., )?(--[a-z-]+)", text, re.MULTILINE))

    def completions(self, *words):
        script = """source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _warpgauge "$1" "${*: -1}" "${*: -2:1}"; printf '%s\\n' "${COMPREPLY[@]}" """
        file = self.installed / "share/bash-completion/completions/warpgauge"
        command = ("bash", "-c", script, "bash", file, self.program, *words)
        return set(output_of(*command, cwd=LBM_PROFILE.parent).split())

    def test_both_report_and_hold_every_collector(self):
        built = {path.name for path in BUILD.glob("lib/warpgauge/*warpgauge-*")}
        for prefix in (self.installed, self.moved):
            text = output_of(prefix / "bin/warpgauge", "report", LBM_PROFILE, cwd="/")
            self.assertIn("[struct]", text)
            self.assertEqual(
                {path.name for path in prefix.glob("lib/warpgauge/*warpgauge-*")}, built
            )

    def test_the_replay_process_has_its_libraries(self):
        replay = self.moved / "lib/warpgauge/warpgauge-replay"
        if not (BUILD / replay.relative_to(self.moved)).exists():
            self.skipTest("built without CUDA")
        self.assertIn(replay, self.programs())
        libraries = output_of("ldd", replay)
        for name in ("lz4", "zstd", "gomp"):
            self.assertIn(f"bundled/lib{name}", libraries)
        self.assertIn("liblz4", output_of("dpkg-deb", "--field", self.deb, "Depends"))

    def test_nothing_refers_to_the_build_folder(self):
        for file in (*self.installed.rglob("*"), *self.moved.rglob("*")):
            with self.subTest(file):
                self.assertTrue(file.resolve().is_relative_to(self.folder.resolve()))
                self.assertFalse(file.is_file() and bytes(BUILD) + b"/" in file.read_bytes())

    def test_the_tarball_carries_libraries_and_the_deb_names_them(self):
        self.assertRegex(output_of("ldd", self.moved / "bin/warpgauge"), r"bundled/libsqlite3")
        depends = output_of("dpkg-deb", "--field", self.deb, "Depends")
        self.assertIn("libsqlite3", depends)
        self.assertNotRegex(depends, "cuda|nvidia")
        for library in self.moved.glob("lib/**/*.so*"):
            self.assertNotRegex(library.name, "^lib(cuda|cupti|nv|sanitizer)")

    def test_the_tarball_needs_nothing_newer_than_rhel_9_has(self):
        newest = {"GLIBC": (2, 34), "GLIBCXX": (3, 4, 29), "CXXABI": (1, 3, 13), "GCC": (7, 0, 0)}
        if version_of(platform.libc_ver()[1]) >= (2, 38):
            self.skipTest("from glibc 2.38 on, every program that calls strtol needs that version")
        programs = self.programs()
        self.assertGreater(len(programs), 5)
        for file in programs:
            if re.match("lib(a|ub)san", file.name):
                continue
            needs = output_of("objdump", "--private-headers", file).partition("Version Refer")[2]
            for library, version in re.findall(rf" ({'|'.join(newest)})_([\d.]+)", needs):
                self.assertLessEqual(version_of(version), newest[library], (file.name, library))

    def test_the_version_is_the_packages(self):
        version = output_of("dpkg-deb", "--field", self.deb, "Version")
        self.assertEqual(output_of(self.program, "--version"), f"warpgauge {version}")

    def test_the_manual_the_docs_and_the_completion_know_every_option(self):
        groff = ("groff", "-man", "-ww", "-Tascii", "-P-cbou", "share/man/man1/warpgauge.1")
        page = subprocess.run(groff, cwd=self.installed, capture_output=True, text=True)
        self.assertEqual(page.stderr, "")
        docs = (ROOT / "docs/commands.md").read_text()
        self.assertEqual(self.completions(""), {*COMMANDS, "--help", "--version"})
        for command in COMMANDS:
            options = self.options_of(command)
            self.assertEqual(self.completions(command, "--"), options | {"--help"})
            for text in (page.stdout, docs):
                self.assertEqual(options - set(re.findall(r"--[a-z-]+", text)), set())

    def test_values_and_profiles_are_completed(self):
        self.assertEqual(self.completions("report", "--format", "s"), {"sarif"})
        self.assertIn(LBM_PROFILE.name, self.completions("report", "l"))
        self.assertEqual(self.completions("report", "--format", "p"), {"patch"})
        self.assertIn(LBM_PROFILE.name, self.completions("prove", "--kill", "l"))
        self.assertEqual(self.completions("prove", "--budget", "l"), set())
        self.assertEqual(self.completions("profile", "--", "./solver", "--"), set())


if __name__ == "__main__":
    if not all(map(shutil.which, ("dpkg-shlibdeps", "patchelf", "groff"))):
        skip("needs dpkg-dev, patchelf and groff")
    unittest.main()
