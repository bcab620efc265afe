"""The docs site. `make docs` builds it into build/docs."""

import sys
from pathlib import Path

import graphfill

sys.path.append(str(Path(__file__).parent / "_site"))

project = "graphfill"
author = "The graphfill authors"
copyright = author
release = graphfill.__version__

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "docstrings",
    "pages",
]
exclude_patterns = ["_site"]

# Pages are written for GitHub too, so they have its anchors and its notation for mathematics.
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
myst_dmath_double_inline = True
highlight_language = "text"

add_module_names = False
autodoc_member_order = "bysource"
default_role = "py:obj"
napoleon_numpy_docstring = False
python_maximum_signature_line_length = 80
toc_object_entries_show_parents = "hide"

copybutton_exclude = ".linenos, .gp, .go"
html_theme = "pydata_sphinx_theme"
html_title = "graphfill"
html_static_path = ["_site/static"]
html_css_files = ["site.css"]
html_copy_source = False
html_sidebars = {"index": [], "install": []}
html_theme_options = {
    "header_links_before_dropdown": 6,
    "navbar_align": "left",
    "secondary_sidebar_items": {"**": ["page-toc"], "index": []},
    "show_toc_level": 2,
    "footer_start": ["copyright"],
    "footer_end": [],
}
