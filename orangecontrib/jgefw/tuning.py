"""The constants that were tuned for the ranking, each with its reason.

Limits of time and memory, and the round thresholds by which repeats and relations are recognized,
stand beside the code that uses them.
"""

# From this many variables, a table has several measures of whatever it measures.
WIDE_FROM = 200

# Preparing

# How far a column's values usually stray from its median: all but a tenth stay within this.
USUAL_QUANTILE = 0.9
# Values are cut off at this many times that distance, so that typing errors decide nothing.
FENCE = 2.0
# And then at this many standard deviations, so that a column of mostly zeros has no giants.
MAX_DEVIATIONS = 3.0
# A few values that are this many times as far out as the rest are errors, and count as gaps.
# Merely clipped, two rows of typing errors would relate two columns of noise.
WILD = 10
# Rows form a bunch if every other row is this many times as far away as they are from each other.
BUNCH_GAP = 1.5
# Rows are told apart by at most this many columns, where bunches are sought or a sample is drawn.
ROW_COLUMNS = 100
# The share of the rows that counts as most, where repeats and copies are recognized.
MOST_ROWS = 0.75

# The screen

# The share of the columns that are called related which may be noise after all.
FALSE_DISCOVERY_RATE = 0.01
# Curves are seldom what relates real columns, so they get one part in so many of the false alarms.
CURVES_PART = 10
# With fewer independent rows, no test tells a relation from chance.
MIN_INDEPENDENT_ROWS = 16
# A column that is unusual in fewer rows than this coincides with others by accident.
MIN_SUPPORT = 5
# Columns in the same order are one measurement if they have this many values; fewer are groups.
MIN_MEASURED_VALUES = 10
# Of a column that others fix, as they do a total, at most this share of the variance is left.
NEARLY_EXACT = 0.02

# The structure

# A column has its full say if it differs from its median in this share of the rows.
COMMON_SHARE = 0.07
# Weak components still help to tell who is near whom. So twice those above noise place the rows,
# up to this many and from half as many.
MAX_COMPONENTS = 60
# The directions of the embedding.
DIMENSION = 30
# As a share of each column's variance. It keeps a variable's indicators from being collinear.
IMAGE_RIDGE = 0.05
# A component's length is its variance to this power: 1/2 lets lighting or overall size decide
# who is near whom, and 0 lets noise do so.
COMPONENT_POWER = 0.25
# A component that holds the variance of this many columns enters the walk at half strength.
# At full length, a lone yes/no column would cut the graph in two and rank first for that.
BROAD_PATTERN = 4
# Rows are seen from this share of their usual distance above the center. From 0 only their
# direction would count, and groups along one line would merge.
LIFT = 0.5
# A row has as many neighbors as the root of the number of rows, up to this.
MAX_NEIGHBORS = 32
# A pattern is structure if it survives this many steps of a random walk between similar rows.
WALK_STEPS = 5
# The regression's budget is the number of variables, up to this. With less, one feature takes
# all weight; with more, it drains into useless ones.
MAX_SPREAD = 60
# Steps in each update of F and of W. F starts near its goal, and many steps would trade its
# weaker themes for smoothness.
SOLVER_STEPS = (1, 3)

# Selecting

# Most weights end at zero, so they may tip a close choice but must not make it alone.
WEIGHT_POWER = 1 / 16
# The noise in a measurement, against a signal of 1. A second measure of a signal adds half as
# much as the first, and so the same rule runs on past as many features as there are rows. A table
# that is not wide has less room for second measures, and a ridge in proportion.
RIDGE = 2.0
# Enough are kept when twice as many would add only this share to what they say.
NEGLIGIBLE_SHARE = 0.12
# A feature keeps 1 - r^COPY_POWER of its gain: 93% at r = 0.85, 56% at 0.95 and 2% at 0.999.
COPY_POWER = 16

# Focusing

# With fewer known rows, none can be left out to check the choice.
MIN_KNOWN = 4
# The teacher tries noise between these shares of the signal. Spectra need the first.
NOISE_LEVELS = 1e-6, 30
# One of its kernels has only so many variables.
MAX_DRIVERS = 10
# In standard deviations of its guesses: a class that leads by this much has odds of e to one.
SOFTNESS = 0.5
# Logarithms are used if they leave less than this share of the usual error.
LOGARITHM_PAYS = 0.9
# A panel may rest on a small difference between two variables, so its ridge is small. It grows
# with the noise in the table, and with how much of that one of many variables fits by chance.
LEAST_RIDGE, CHANCE_RIDGE = 1e-4, 6
# The first count is suggested that misses at most this share more of the variance, or of the
# classes, than any count up to the next does.
NEAR_THE_TOP, MAX_PANEL = 0.02, 30
# Together, the rows whose class is guessed weigh at most so many times as much as the known ones.
GUESSES_PER_KNOWN = 3

# Themes

# The customary least correlation of an item with the rest of its scale.
THEME_MEMBER = 0.2
# Two themes are one if, allowing for their members' noise, they correlate at least this well.
SAME_THEME = 0.75

# Groups

# In standard errors: how much emptier it is between two clear groups than within the smaller.
VALLEY_BETWEEN_GROUPS = 2.5
# Between slices of a cloud that is evenly filled, the same is seldom more than this.
SHALLOW_VALLEY = 1.5
# The graph decides the groups if the related features are no more, or vary in no more directions.
FEW_DIRECTIONS = 4
# There a row's neighbors are this share of the root of the rows, within these limits.
SHAPE_NEIGHBORS = 0.7, 6, 32
# However many rows there are, a valley's depth is taken to have this variance. With less, one long
# band in ten is cut where it happens to be thin.
LEAST_DOUBT = 0.05
# A link passes no other row. So along it the log density is lower, by about log 2, than where all
# of a row's neighbors lie within that length. With more, strokes that were drawn by hand break up.
GAP_DEPTH = 0.7
# A piece of the graph is a few stray rows if it has under this share of the mean size.
SPLINTER = 0.2
# Any number of cuts suits a long or curved cloud, so more groups than this must be clear.
MAX_LOOSE_GROUPS = 8
# Over the root of the rows: by this share of the variance, that many centers seldom describe one
# cloud better than another.
LUMPY = 0.5
