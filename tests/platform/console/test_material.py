import re
import tomllib

BANK = "Frage,A1,A2,A3,A4,Richtig,image\n" + "".join(
    f"{n} + 2?,1,2,3,4,{n + 2},cat.png\n" for n in range(2)
)
HEADINGS = {"question": "frage", "a": "a1", "b": "a2", "c": "a3", "d": "a4", "answer": "richtig"}


def token(page):
    return {"token": re.search(r'name="token" value="(\w+)"', page.text)[1]}


async def test_a_preview_asks_which_column_is_which_and_names_the_unused(sqlite_site):
    slug, staff = sqlite_site.study(status="draft"), await sqlite_site.staff()
    path = f"/console/{slug}/material/questions/"
    asked = await staff.post(path, files={"file": ("bank.csv", BANK)})
    assert "the header has no column question" in asked.text
    assert '<option value="frage">Frage</option>' in asked.text
    layout = {f"column.{column}": heading for column, heading in HEADINGS.items()}
    first = await staff.post(path, token(asked) | layout | {"key": "number"})
    assert "Columns that were not used: <strong>image</strong>" in first.text
    second = await staff.post(path, token(first) | layout | {"key": "index"})

    stale = await staff.post(path, token(first) | {"confirm": "yes"}, follow_redirects=True)
    assert "no longer the latest" in stale.text
    await staff.post(path, token(second) | {"confirm": "yes"})
    study = tomllib.loads((await staff.http.get(f"/console/{slug}/file/")).text)
    assert [row["answer"] for row in study["material"]["questions"]] == [2, 3]
