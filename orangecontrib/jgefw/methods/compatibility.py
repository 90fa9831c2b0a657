"""All that differs between scikit-learn 1.5, which Orange's installers ship, and later ones."""

from typing import Any

from sklearn.utils import validation

if hasattr(validation, "validate_data"):
    ALLOW_GAPS = {"ensure_all_finite": "allow-nan"}

    def check_columns(estimator: Any, X: Any, reset: bool) -> None:
        """Record the number and names of the columns, or compare them with those recorded."""
        validation.validate_data(estimator, X, reset=reset, skip_check_array=True)

    class SelectorTags:
        def __sklearn_tags__(self) -> Any:
            tags = super().__sklearn_tags__()  # type: ignore[misc]
            tags.input_tags.allow_nan = True
            tags.input_tags.sparse = True
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
            return tags

else:
    ALLOW_GAPS = {"force_all_finite": "allow-nan"}

    def check_columns(estimator: Any, X: Any, reset: bool) -> None:
        estimator._validate_data(X, reset=reset, cast_to_ndarray=False)

    class SelectorTags:  # type: ignore[no-redef]
        def _more_tags(self) -> dict[str, Any]:
            return {"allow_nan": True, "preserves_dtype": ["float64", "float32"]}
