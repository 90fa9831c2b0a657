from pathlib import Path

from setuptools import find_namespace_packages, setup

setup(
    name="Orange3-JGEFW",
    version="0.1.0",
    description="Orange add-on that picks the informative columns of a table without labels.",
    long_description=(Path(__file__).parent / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license_expression="GPL-3.0-or-later",
    keywords=["orange3 add-on", "feature selection", "unsupervised learning"],
    python_requires=">=3.11",
    packages=find_namespace_packages(include=["orangecontrib.*"], exclude=["*.__pycache__"]),
    package_data={"": ["*.svg", "*.ows", "*.tab", "*.html", "*.png"]},
    install_requires=[
        "orange3>=3.39",
        "orange-canvas-core",
        "orange-widget-base",
        "AnyQt",
        "joblib>=1.4",
        "numpy",
        "pyqtgraph",
        "scikit-learn>=1.6",
        "scipy",
        "threadpoolctl",
    ],
    extras_require={
        "qt": ["PyQt6", "PyQt6-WebEngine"],
        "dask": ["dask[distributed]"],
        # Orange's Logistic Regression passes arguments that scikit-learn 1.10 removes.
        "test": ["pytest", "hypothesis", "ruff", "mypy", "build", "scikit-learn<1.10"],
        "benchmark": ["skfeature-chappers", "fastcan", "matplotlib"],
    },
    entry_points={
        "orange3.addon": ["jgefw = orangecontrib.jgefw"],
        "orange.widgets": ["JGEFW = orangecontrib.jgefw.widgets"],
        "orange.widgets.tutorials": ["jgefw = orangecontrib.jgefw.tutorials"],
    },
)
