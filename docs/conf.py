"""The documentation site. `sphinx-build -W docs site` builds it, and fails on a broken link."""

import re
from typing import Any

import superfarmer_math

project = "superfarmer_math"
release = superfarmer_math.__version__
extensions = ["myst_nb", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
templates_path = ["_templates"]
html_theme, html_title = "furo", "Superfarmer, solved"
html_show_copyright = False
myst_heading_anchors = 3
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True

# The lesson is stored without its results, so the site runs it.
nb_execution_timeout, nb_execution_raise_on_error, nb_output_stderr = 600, True, "remove"

# The reference has a page for each name in an `__all__`.
autosummary_ignore_module_all, autosummary_imported_members = False, True
# Where file names ignore case, `race` and `Race` would be one page.
autosummary_filename_map = {
    f"{project}.{name}": f"{project}.{name}-class" for name in ("Match", "Race", "Review", "Table")
}
autodoc_mock_imports = ["pettingzoo"]  # It does not install on every Python.
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # The docstrings give the types in words.
autodoc_preserve_defaults = True
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = False  # Types are given in words, which are not names to link.
napoleon_use_rtype = False
default_role = "py:obj"


def _readme_as_front_page(app: Any, name: str, source: list[str]) -> None:
    if name == "index":
        readme = (app.srcdir.parent / "README.md").read_text(encoding="utf-8")
        from_docs = re.sub(r"\]\((?!http|#|docs/)", "](../", readme).replace("](docs/", "](")
        source[0] = f"{from_docs}\n{source[0]}"


def setup(app: Any) -> None:
    app.connect("source-read", _readme_as_front_page)
