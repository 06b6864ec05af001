import pytest

SAMPLES = {
    "table": ("T", "const int T[] = {1, 2, 3};", "table-drift"),
    "fact": ("E", "enum E { A = 1, B = 3 };", "fact-drift"),
    "struct": ("S", "struct S { int a[3]; int b; };", "struct-layout"),
}


def pin(project, glob, kind="table"):
    name, text, _ = SAMPLES[kind]
    project.write("src/a.h", text)
    project.config(
        f"exclude = ['out/']\n[[{kind}]]\nid = 'r'\ncanonical = 'src/a.h::{name}'\ncopies = ['{glob}::{name}']"
    )
    return text.replace("3", "4")


@pytest.mark.parametrize("kind", SAMPLES)
def test_each_file_that_declares_the_name_is_a_copy(project, kind):
    wrong = pin(project, "src/**/*.h", kind)
    project.write("src/b.h", SAMPLES[kind][1])
    project.write("src/user.h", "int f() { return T[0] + sizeof(S) + sizeof(E); }")
    run = project.cli("check")
    assert run.status == 0
    assert "src/user.h" in run.out
    project.write("src/deep/er/c.h", wrong)
    assert [(each["code"], each["path"]) for each in project.json("check").findings] == [
        (SAMPLES[kind][2], "src/deep/er/c.h")
    ]


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("glob", ["src/*.h", "lib/*.h"])
def test_one_that_matches_no_copy_is_an_error(project, kind, glob):
    pin(project, glob, kind)
    (finding,) = project.check().findings
    assert (finding["code"], finding["message"]) == ("table-missing", f"{glob} matches no file that has a copy")


def test_a_path_that_exists_is_no_glob(project):
    project.write("i.h", pin(project, "[id].h"))
    project.write("[id].h", SAMPLES["table"][1])
    assert project.check().findings == []


@pytest.mark.parametrize(("glob", "codes"), [("**/b.h", []), ("*/b.h", ["table-drift"]), ("out/**", ["table-drift"])])
def test_two_stars_do_not_lead_into_what_is_excluded(project, glob, codes):
    project.write("out/b.h", pin(project, glob))
    project.write("src/b.h", SAMPLES["table"][1])
    assert project.check().codes == codes
