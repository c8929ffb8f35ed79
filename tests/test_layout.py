import grimp
import networkx as nx


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("swaylab", "swaylab_experiments", "swaylab_analysis", cache_dir=None)
    imports = nx.DiGraph(
        (module, imported)
        for module in graph.modules
        for imported in graph.find_modules_directly_imported_by(module)
    )
    assert imports.number_of_edges() > 500
    assert [group for group in nx.strongly_connected_components(imports) if len(group) > 1] == []
