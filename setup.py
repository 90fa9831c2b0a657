import runpy
from pathlib import Path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithHelp(build_py):
    """Also makes the pages that F1 opens: in the wheel, or in a checkout installed as editable."""

    def run(self):
        super().run()
        write_help = runpy.run_path(str(ROOT / "tools" / "help_pages.py"))["write"]
        write_help(ROOT if self.editable_mode else Path(self.build_lib))


setup(
    name="Orange3-JGEFW",
    version="0.4.0",
    # For whoever publishes to fill in: see "Releasing" in doc/contributing.md.
    author="",
    url="",
    description="Orange add-on that picks the informative columns of a table without labels.",
    long_description=(ROOT / "README.pypi.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license_expression="GPL-3.0-or-later",
    keywords=["orange3 add-on", "feature selection", "unsupervised learning"],
    classifiers=[
        "Environment :: Plugins",
        "Intended Audience :: Education",
        "Intended Audience :: Science/Research",
        "Programming Language :: Python :: 3",
        "Topic :: Scientific/Engineering :: Information Analysis",
    ],
    python_requires=">=3.11",
    cmdclass={"build_py": BuildWithHelp},
    packages=find_namespace_packages(
        include=["orangecontrib.*"], exclude=["*.__pycache__", "*.help", "*.help.*"]
    ),
    package_data={"": ["*.svg", "*.ows", "*.tab", "*.tab.gz", "*.toml"]},
    # No bound is above what Orange's installers ship (.ci/oldest.txt): pip would replace a library
    # under Orange without a word.
    install_requires=[
        "orange3>=3.39",
        "orange-canvas-core",
        "orange-widget-base",
        "AnyQt",
        "joblib>=1.2",
        "networkx",
        "numpy>=1.26",
        "pandas>=1.5",
        "pyqtgraph>=0.13.1",
        "scikit-learn>=1.5.1",
        "scipy>=1.12",
        "threadpoolctl>=3.1",
    ],
    extras_require={
        # pyqtgraph 0.14 cannot read the SVG that Qt 6.11 writes, so Save Image would fail.
        "qt": ["PyQt6<6.11", "PyQt6-WebEngine<6.11"],
        "dask": ["dask[distributed]"],
        "test": [
            "build",
            "dask[distributed]",
            "hypothesis",
            "markdown-it-py",
            "matplotlib",
            "mdit-py-plugins",
            "openpyxl",
            "pillow",
            "polars; platform_system != 'Windows'",
            "pytest",
            "readme-renderer[md]",
            "setuptools>=77",
            "twine",
            # A new release of either checker may find fault with code that has not changed.
            "mypy~=2.5.0",
            "ruff~=0.17.8",
        ],
        "benchmark": ["skfeature-chappers", "fastcan", "matplotlib"],
    },
    entry_points={
        "orange3.addon": ["jgefw = orangecontrib.jgefw"],
        "orange.widgets": ["JGEFW = orangecontrib.jgefw.widgets"],
        "orange.widgets.tutorials": ["jgefw = orangecontrib.jgefw.tutorials"],
        "orange.canvas.help": ["html-index = orangecontrib.jgefw.widgets:WIDGET_HELP_PATH"],
    },
)
