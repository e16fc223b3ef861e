"""The installed manual pages and documents."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

STAGE = Path(os.environ["PAPIX_STAGE"])
MAN = STAGE / "share/man"
LINK = [f"-I{STAGE}/include", f"-L{STAGE}/lib", f"-Wl,--disable-new-dtags,-rpath,{STAGE}/lib", "-lpapi", "-lsde"]
C_PREAMBLE = "".join(f"#include <{name}.h>\n" for name in "assert stdio stdlib papi papi_ext sde_lib".split())
C_PREAMBLE += "static void work(void) { for (volatile int i = 0; i < 1000000; i++); }\n"


def need(tool):
    if not shutil.which(tool):
        print(f"missing tool: {tool} (run make deps)")
        sys.exit(77)


def plain(roff):
    for escape, text in ("\\-", "-"), ("\\(aq", "'"), ("\\&", ""), ("\\fB", ""), ("\\fP", ""), ("\\e", "\\"):
        roff = roff.replace(escape, text)
    return roff


def pages():
    """Each page of section 3, by name, as its sections."""
    parts = {path.stem: re.split(r"^\.SH (.*)\n", plain(path.read_text()), flags=re.M) for path in MAN.glob("man3/*.3")}
    return {name: dict(zip(texts[1::2], texts[2::2])) for name, texts in parts.items()}


def code(section):
    return section.split(".nf\n")[1].split("\n.fi")[0]


def test_every_function_has_a_page():
    libraries = [STAGE / "lib/libpapi.so", STAGE / "lib/libsde.so"]
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", *libraries], text=True)
    wanted = set(re.findall(r" (PAPIX?_\w+|papi_sde_\w+)$", symbols, re.M))
    wanted |= {"PAPIF_" + name for name in re.findall(r" papif_(\w+[a-z])$", symbols, re.M)}
    # libsde's hooks in libpapi, and PAPI 6's name of a function, which is a macro in the header.
    wanted -= {"papi_sde_check_overflow_status", "papi_sde_set_timer_for_overflow", "papi_sde_register_fp_counter"}
    assert len(wanted) > 190 and not wanted - set(pages()), wanted - set(pages())


def test_every_page_describes_itself_and_its_arguments():
    for name, page in pages().items():
        assert len(page["NAME"]) > len(name) + 8 and page["DESCRIPTION"], name
        declared = code(page["SYNOPSIS"]).split("\n\n")[1]
        if not declared.startswith("typedef"):
            listed = declared.split(")\n")[0].split("(", 1)[1]
            parameters = re.findall(r"(\w+)\s*(?:,|\);|\)?$|\)\()", re.sub(r"\)\([^)]*\)", "", listed))
            described = re.findall(r"^\.B (\w+)$", page.get("ARGUMENTS", ""), re.M)
            assert described == [word for word in parameters if word != "void"], (name, described, parameters)


def test_errors_are_the_functions_own_and_the_shared_ones():
    for name in "PAPI_add_named_event", "PAPIF_add_named_event":
        assert {"PAPI_ECNFLCT", "PAPI_ENOEVST"} <= set(re.findall(r"^\.B (\w+)$", pages()[name]["ERRORS"], re.M))


def test_every_command_has_a_description():
    for path in MAN.glob("man1/*.1"):
        assert re.search(r"^\.SH NAME\n\S+ \\- \w", path.read_text(), re.M), path
    assert {path.name for path in STAGE.glob("bin/*")} <= {path.stem for path in MAN.glob("man1/*.1")}


def test_no_page_refers_to_a_missing_one():
    links = {link for path in MAN.glob("*/*") for link in re.findall(r"\b(papi[\w.-]*) ?\((\d)\)", plain(path.read_text()), re.I)}
    dead = [(name, section) for name, section in links if not (MAN / f"man{section}/{name}.{section}").exists()]
    assert len(links) > 100 and not dead, dead


def test_no_document_has_a_dead_link():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)$", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    documents = list(STAGE.glob("share/doc/papi-rs/**/*.md"))
    assert len(documents) > 10
    for page in documents:
        for file, anchor in re.findall(r"\]\(([^):#\s]*)(?:#([^)]*))?\)", re.sub(r"```.*?```", "", page.read_text(), flags=re.S)):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, file, anchor)


def test_the_pages_are_valid_roff():
    need("mandoc")
    # A page has no date, so that a build can be repeated.
    said = subprocess.run(["mandoc", "-Tlint", "-Wwarning", *MAN.glob("man3/*")], text=True, capture_output=True).stdout
    assert not [line for line in said.splitlines() if "missing date" not in line], said


def examples(fortran):
    found = {name: code(page["EXAMPLE"]) for name, page in pages().items() if "EXAMPLE" in page}
    return {name: text for name, text in found.items() if name.startswith("PAPIF_") == fortran}


def run_example(compiler, source, text):
    Path(source).write_text(text)
    subprocess.run([compiler, "-Wall", "-Wno-unused-function", "-Werror", source, "-o", "example", *LINK], check=True)
    subprocess.run(["./example"], check=True, stdout=subprocess.DEVNULL)


def test_the_c_examples_run():
    assert len(examples(fortran=False)) > 15
    for name, text in examples(fortran=False).items():
        whole = text if "int main" in text else f"int main(void) {{\nPAPI_library_init(PAPI_VER_CURRENT);\n{text}\n}}"
        run_example("cc", f"{name}.c", C_PREAMBLE + whole)


def test_the_fortran_examples_run():
    need("gfortran")
    assert examples(fortran=True)
    for name, text in examples(fortran=True).items():
        run_example("gfortran", f"{name}.f90", f"use papi\n{text}\nend\n")
