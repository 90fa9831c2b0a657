"""Write the example workflows.

Each states the settings that it relies on, since the others come from the user's last widget.
"""

from .example_data import FOLDER
from .ows import Example

JGEFW = "orangecontrib.jgefw.widgets.owjgefw.OWJGEFW"
COMPARE = "orangecontrib.jgefw.widgets.owcompare.OWCompare"
DATA_TABLE = "Orange.widgets.data.owtable.OWTable"
RANDOMIZE = "Orange.widgets.data.owrandomize.OWRandomize"
PCA = "Orange.widgets.unsupervised.owpca.OWPCA"
SCATTER_PLOT = "Orange.widgets.visualize.owscatterplot.OWScatterPlot"
TEST_AND_SCORE = "Orange.widgets.evaluate.owtestandscore.OWTestAndScore"
KNN = "Orange.widgets.model.owknn.OWKNNLearner"

AUTOMATIC = {"auto_apply": True, "groups_mode": 0}
WINE_CREDIT = (
    "Data: Wine, by S. Aeberhard and M. Forina, UCI Machine Learning Repository, "
    "doi:10.24432/C5PC7J, CC BY 4.0, as shipped with scikit-learn."
)
DECOYS_CREDIT = f"{WINE_CREDIT} The decoys are our addition."


def first_selection() -> Example:
    example = Example(
        "Select Features Without Labels",
        "JGEFW ranks the features of a table by how much of its structure they carry, and keeps "
        "the best. It never looks at the class.",
        "The example opens on the zoo data: which traits sort the animals into groups? "
        "Open File to try a table of your own.",
    )
    example.add_file("File", "zoo.tab", (90, 170), folder="sample-datasets")
    example.add("JGEFW", JGEFW, (270, 170), **AUTOMATIC)
    example.add("Data Table", DATA_TABLE, (470, 170))
    example.link("File", "JGEFW")
    example.link("JGEFW", "Data Table", "reduced_data")
    example.note("Double-click File to choose a table. It needs no class column.", (10, 42), 240)
    example.arrow((80, 95), (86, 135))
    example.note(
        "Double-click JGEFW to see which features carry the table's structure, and how far the "
        "ranking can be trusted. Select it and press F1 for help.",
        (140, 285),
        290,
    )
    example.arrow((270, 285), (270, 237))
    example.note(
        "Data Table shows the chosen features, best first, with their original values.", (375, 25)
    )
    example.arrow((476, 95), (472, 135))
    return example


def wine_among_decoys() -> Example:
    example = Example(
        "Find Wine Among Decoys",
        "Thirteen measurements of 178 wines are hidden among 187 decoys: copies of them with the "
        "values shuffled. JGEFW sees neither the columns' names nor the wines' cultivars. Compare "
        "the plots before and after its selection.",
        DECOYS_CREDIT,
    )
    two = {"ncomponents": 2, "variance_covered": 0, "normalize": True, "auto_commit": True}
    example.add_file("File", "wine-among-decoys.tab", (60, 150))
    example.add("JGEFW", JGEFW, (170, 280), **AUTOMATIC)
    example.link("File", "JGEFW")
    for pca, plot, y in ("PCA of all", "Before", 150), ("PCA of chosen", "After", 280):
        example.add(pca, PCA, (325, y), **two)
        example.add(plot, SCATTER_PLOT, (500, y))
        example.link(pca, plot, "transformed_data")
    example.link("File", "PCA of all")
    example.link("JGEFW", "PCA of chosen", "reduced_data")
    example.note("13 real measurements are hidden among 187 shuffled decoys.", (10, 35), 250)
    example.arrow((54, 85), (58, 117))
    example.note("On all 200 columns, the three cultivars are blurred.", (340, 35), 210)
    example.arrow((492, 85), (498, 117))
    example.note(
        "JGEFW tells the real columns from the decoys without seeing the cultivars.", (50, 390), 200
    )
    example.arrow((160, 390), (167, 345))
    example.note("A few chosen columns show them more sharply.", (370, 390), 200)
    example.arrow((492, 390), (498, 345))
    return example


def shuffled_data() -> Example:
    example = Example(
        "What Shuffled Data Looks Like",
        "Any method ranks any table, even one with nothing in it. Shuffling each column keeps its "
        "values and destroys its relation to the others. Open both JGEFW widgets: each has a "
        "ranking, but only one says that it can be trusted.",
        WINE_CREDIT,
    )
    example.add_file("File", "wine-this-month.tab", (70, 150))
    example.add("Real", JGEFW, (420, 150), **AUTOMATIC)
    example.add(
        "Randomize",
        RANDOMIZE,
        (240, 280),
        shuffle_class=False,
        shuffle_attrs=True,
        scope_prop=100,
        random_seed=True,
        auto_apply=True,
    )
    example.add("Shuffled", JGEFW, (420, 280), **AUTOMATIC)
    example.link("File", "Real")
    example.link("File", "Randomize")
    example.link("Randomize", "Shuffled")
    example.note("Read the verdict above the table, then the scores and notes.", (320, 20))
    example.arrow((420, 80), (420, 117))
    example.note("Each column is shuffled on its own, in all rows.", (110, 390), 190)
    example.arrow((225, 390), (236, 345))
    example.note("There is still a ranking, but the verdict says not to rely on it.", (330, 390))
    example.arrow((420, 390), (420, 345))
    return example


def cross_validation() -> Example:
    example = Example(
        "Select Inside Cross-Validation",
        "Features that were chosen on all rows have already seen the test rows. To test a model "
        "fairly, give Test and Score the whole table, and JGEFW as its Preprocessor: the features "
        "are then chosen anew on each training fold. kNN takes the values unscaled, which holds "
        "both scores down.",
        DECOYS_CREDIT,
    )
    five_folds = {"resampling": 0, "n_folds": 2, "cv_stratified": True}
    example.add_file("File", "wine-among-decoys.tab", (60, 130))
    example.add("JGEFW", JGEFW, (200, 370), **AUTOMATIC)
    example.add("kNN", KNN, (340, 190), n_neighbors=5, metric_index=0, auto_apply=True)
    for title, y in ("All features", 130), ("Chosen features", 370):
        example.add(title, TEST_AND_SCORE, (480, y), **five_folds)
        example.link("File", title, input_="train_data")
        example.link("kNN", title, "learner", "learner")
    example.link("File", "JGEFW")
    example.link("JGEFW", "Chosen features", "preprocessor", "preprocessor")
    example.note("Open both Test and Score widgets and compare the accuracy (CA).", (290, 15), 270)
    example.arrow((470, 62), (477, 97))
    example.note(
        "This link carries the method, not a table. Test and Score runs it on each training fold, "
        "so the test rows have no say in the choice.",
        (170, 460),
        360,
    )
    example.arrow((340, 460), (340, 385))
    return example


def frozen_choice() -> Example:
    example = Example(
        "Apply a Frozen Choice to a New File",
        "Under Keep, These features saves the chosen names with the workflow. They are then taken "
        "from any new table, whatever they would score there. Next month's file has few rows, and "
        "its columns are in another order.",
        WINE_CREDIT,
    )
    frozen = [(name, "numeric") for name in ("flavanoids", "proline", "color intensity")]
    for month, selector, table, y in (
        ("this", "JGEFW", "Chosen", 140),
        ("next", "JGEFW (copy)", "Chosen again", 270),
    ):
        file = f"{month.title()} month"
        example.add_file(file, f"wine-{month}-month.tab", (80, y))
        example.add(selector, JGEFW, (270, y), **AUTOMATIC, keep_mode=2, frozen=frozen)
        example.add(table, DATA_TABLE, (470, y))
        example.link(file, selector)
        example.link(selector, table, "reduced_data")
    example.note("Three features are ticked, and Keep is set to These features.", (160, 15), 240)
    example.arrow((270, 66), (270, 107))
    example.note(
        "A duplicate of the widget takes the same three from the new file, and warns if one is "
        "missing. Opening the new file in the first File widget works too.",
        (110, 380),
        360,
    )
    example.arrow((270, 380), (270, 335))
    return example


def compare_selectors() -> Example:
    example = Example(
        "Compare Selectors",
        "When the classes are known, selectors can be put to a test. Each ranks the features "
        "without the labels; k-means clusters the rows on the best few; and the clusters are "
        "checked against the classes.",
        DECOYS_CREDIT,
    )
    example.add_file("File", "wine-among-decoys.tab", (80, 170))
    example.add(
        "Compare Selectors",
        COMPARE,
        (270, 170),
        methods=["JGEFW", "LaplacianScore", "MCFS", "KMeansANOVA", "RandomFeatures", "AllFeatures"],
        auto_counts=False,
        first_count=2,
        last_count=20,
        count_step=3,
        n_runs=10,
        standardize=True,
        measure="ACC",
    )
    example.add("Data Table", DATA_TABLE, (470, 170))
    example.link("File", "Compare Selectors")
    example.link("Compare Selectors", "Data Table", "results")
    example.note("Wine among decoys. The cultivar is used only for scoring.", (10, 40), 230)
    example.arrow((74, 95), (78, 135))
    example.note(
        "A method is useful where its curve is above the gray band of random choices. "
        "Tick more methods to add them.",
        (140, 285),
        290,
    )
    example.arrow((270, 285), (270, 237))
    example.note("One row for each method and number of features.", (385, 40), 190)
    example.arrow((476, 95), (472, 135))
    return example


EXAMPLES = {
    "10-select-features.ows": first_selection,
    "20-wine-among-decoys.ows": wine_among_decoys,
    "30-shuffled-data.ows": shuffled_data,
    "40-cross-validation.ows": cross_validation,
    "50-frozen-choice.ows": frozen_choice,
    "60-compare-selectors.ows": compare_selectors,
}

if __name__ == "__main__":
    for name, make in EXAMPLES.items():
        (FOLDER / name).write_bytes(make().to_bytes())
