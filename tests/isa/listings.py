"""Listings of nvdisasm, and what their mnemonics say about each instruction."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

CLASSES = {
    "uniform": "U(MOV|P2UR|R2UP|F?SEL|[IF]SETP?|IADD3|C?LEA|P?LOP3|PRMT|SHF|SGXT|BMSK|IMAD) "
    "U(LDC|FLO|BREV|POPC|[IF]2[IF]P?|VIADD|(V?I|F)MNMX|IABS|FADD|FFMA|FMUL|FRND)",
    "fp32": "F(MUL|ADD|FMA)2? H(ADD|FMA|MUL|SET|SETP|MNMX)2 FSWZADD",
    "integer": "MOV P2R R2P SEL FSEL FMNMX FMNMX3 FSET FSETP ISETP IADD IADD3 LEA LOP3 IABS PRMT "
    "IMNMX SHF SGXT BMSK PLOP3 F2FP I2FP F2IP I2I I2IP VIADDMNMX VIMNMX VIMNMX3 VABSDIFF VABSDIFF4",
    "multiply": "IMAD IDP VIADD",
    "fp64": "DMUL DADD DSETP DFMA",
    "special": "FLO BREV FCHK F2F F2I I2F FRND MUFU POPC",
    "constant": "S2R S2UR LDC LDCU",
    "shared": "LDS STS LDSM STSM ATOMS SHFL STAS REDAS",
    "memory": "LD LDG LDL ST STG STL ATOM ATOMG RED REDG LDGSTS",
    "barrier": "BAR",
    "fence": "MEMBAR",
    "async-wait": "DEPBAR",
    "branch": "BRA BRX BRXU JMP JMX JMXU",
    "exit": "EXIT",
    "call": "CALL",
    "sleep": "NANOSLEEP",
    "tensor": r"(UTC)?[HIBDQO]G?MMA UTCCP UTCSHIFT LDTM STTM",
    "texture": "TEX TLD TLD4 TXD TMML SULD SUST SUATOM SURED",
    "bulk": "UTMA(LDG|STG|REDG|PF) UBLK(CP|RED|PF)",
}
SPACES = {
    "generic": "LD ST ATOM",
    "global": "LDG STG ATOMG RED REDG LDGSTS",
    "shared": "LDS STS LDSM STSM ATOMS STAS REDAS",
    "local": "LDL STL",
}
INSTRUCTION = re.compile(
    r"/\*[0-9a-f]+\*/ +(?:@\S+ +)?([\w.]+)(.*?)/\* 0x(\w+) \*/\s+/\* 0x(\w+) \*/"
)


@dataclass
class Instruction:
    code: bytes
    mnemonic: str
    target: int | None = None  # Of a direct branch, as an index in its function.

    @property
    def name(self) -> str:
        return self.mnemonic.split(".")[0]


Listing = dict[str, list[Instruction]]


def key_of(table: dict[str, str], name: str) -> str | None:
    found = (key for key, names in table.items() if re.fullmatch(names.replace(" ", "|"), name))
    return next(found, None)


def unit_of(name: str) -> str:
    return key_of(CLASSES, name) or "other"


def width_of(name: str, modifiers: list[str]) -> int:
    if name in ("LDSM", "STSM"):
        return 4 * int(modifiers[-1]) if modifiers[-1] in ("2", "4") else 4
    for modifier in modifiers:
        if size := re.fullmatch(r"(?:[USF]|BF)?(8|16|32|64|128|256)(?:x(\d))?", modifier):
            return int(size[1]) // 8 * int(size[2] or 1)
    return 4


def access_of(mnemonic: str) -> list[str]:
    """Space, kind, width and properties, in the words of decode.c. Empty without an access."""
    name, *modifiers = mnemonic.split(".")
    space = key_of(SPACES, name)
    if not space:
        return []
    kind = key_of({"async": "LDGSTS", "load": "LD.*", "store": "ST.*"}, name) or "atomic"
    words = [space, kind, str(width_of(name, modifiers))]
    if kind == "load" and re.search(r"\.(STRONG|MMIO)\.(GPU|SYS)", mnemonic):
        words.append("strong")
    if kind == "atomic" and re.search(r"\.B?F\d\d", mnemonic):
        words.append("float")
    return words


def parse_function(text: str) -> list[Instruction]:
    instructions: list[Instruction] = []
    labels, branches = {}, []
    for label, part in re.findall(r"(?ms)^(\S+):$(.*?)(?=^\S+:$|\Z)", text):
        labels[label] = len(instructions)
        for mnemonic, operands, low, high in INSTRUCTION.findall(part):
            instructions.append(Instruction(bytes.fromhex(high + low)[::-1], mnemonic))
            if instructions[-1].name == "BRA" and (target := re.search(r"`\((.*)\)", operands)):
                branches.append((instructions[-1], target[1]))
    for branch, label in branches:
        branch.target = labels.get(label)
    return instructions


def disassemble(nvdisasm: str, cubin: Path) -> Listing:
    text = subprocess.check_output([nvdisasm, "-c", "-hex", cubin], text=True)
    functions = re.findall(r"(?ms)^(\.text\.(\S+):$.*?)(?=^\.text\.\S+:$|\Z)", text)
    return {name: parse_function(body) for body, name in functions}


def to_text(listing: Listing) -> str:
    return "".join(
        f"{function} {item.code.hex()} {item.mnemonic} {item.target}\n"
        for function, instructions in listing.items()
        for item in instructions
    )


def from_text(text: str) -> Listing:
    listing: Listing = {}
    for line in text.splitlines():
        function, code, mnemonic, target = line.split(" ")
        item = Instruction(bytes.fromhex(code), mnemonic, int(target) if target.isdigit() else None)
        listing.setdefault(function, []).append(item)
    return listing
