from swaylab.tables.records import Layout, plain_reader
from swaylab_experiments.forum.settings import Seed


def test_na_takes_an_optional_columns_default_under_any_heading(tmp_path):
    (tmp_path / "posts.csv").write_text("post,parent,Beitrag\n1,NA,NA\n2,1.0,Why?\n")
    layout = Layout(columns={"text": "Beitrag"})
    assert plain_reader(Seed).read(tmp_path / "posts.csv", layout) == [
        Seed(post="1", text="NA"),
        Seed(post="2", parent="1", text="Why?"),
    ]
