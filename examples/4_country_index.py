"""
An index of countries
=====================

Combine six indicators into one ranking, see how certain the ranks are, and explain one of them.

The figures come from the CIA World Factbook. The index itself is made up for this example.
"""

# %%
# Describe the index
# ------------------
# A framework is a table with a row for each indicator and for each group of indicators. It gives
# their directions and weights. Here health counts twice as much as connection, and the number of
# internet users is divided by the population.

import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import rankmi

# Look for the sample data in this folder and in the folders above it.
folders = [Path.cwd(), *Path.cwd().parents]
samples = next(folder / "sample_data" for folder in folders if (folder / "sample_data").is_dir())

framework = pd.read_csv(samples / "framework.csv")
print(framework.fillna("").to_string(index=False))

# %%
# Rank the countries
# ------------------
# Each indicator is converted to percentiles, so that its units do not matter. A country's score is
# a weighted mean of those. `coverage` is the share of the weight for which the country has values.

# rankmi issues its notes as warnings. This example prints them from the result instead.
warnings.simplefilter("ignore", rankmi.DataWarning)

ranking = rankmi.rank(samples / "countries.csv", framework=framework, intervals=200)
countries = ranking.to_frame().drop(columns="row").set_index("id")
print(countries.head(8).round(2).to_string())

# %%
# The notes say which rows have no rank, and why.

print(*ranking.warnings, sep="\n")

# %%
# See how certain the ranks are
# -----------------------------
# The weights of an index are a matter of judgement, and some values are missing. With
# `intervals=200`, rankmi repeats the ranking in 200 simulations. Each one moves the weights by up
# to a quarter, and tries other values for the missing ones. A country's interval holds 90% of its
# simulated ranks.

top = countries.head(20)
fig, ax = plt.subplots(figsize=(7, 5.5), layout="constrained")
ax.hlines(top.index, top["rank_low"], top["rank_high"], lw=4, alpha=0.4, label="90% interval")
ax.plot(top["rank"], top.index, "o", label="Rank")
ax.invert_yaxis()
ax.set_xlabel("Rank, where 1 is the best")
ax.legend(loc="upper right")
plt.show()

# %%
# The intervals of neighbours mostly overlap, so a difference of a few ranks means little. The Turks
# and Caicos Islands have by far the widest interval, because their coverage is only 64%.
#
# Explain a difference
# --------------------
# Why does Norway rank above Japan? `explain` splits the difference between their scores among the
# indicators. The bars add up to that difference.

explanation = ranking.explain("Norway", versus="Japan")
differences = explanation.attributes.set_index("name")["difference"].sort_values()

fig, ax = plt.subplots(figsize=(7, 3.2), layout="constrained")
colours = ["tab:blue" if difference > 0 else "tab:orange" for difference in differences]
ax.barh(differences.index, differences, color=colours)
ax.axvline(0, color="black", linewidth=0.8)
ax.set_xlabel("Contribution to Norway's score, minus that to Japan's")
plt.show()

# %%
# Japan is ahead on life expectancy. Norway gains more than that from migration and from its lower
# death rate.
#
# Audit the index
# ---------------
# An audit checks whether the data support the framework. Its `fit` is the correlation of an
# indicator with the rest of its group.

audit = rankmi.audit(samples / "countries.csv", framework)
print(*audit.findings, sep="\n")

# %%
# The death rate has little to do with the other indicators of health. An old population has a high
# death rate even if it is healthy, so this index would be better without that indicator.
#
# :doc:`/tutorial` builds the same index on the command line. :doc:`/indices` describes frameworks
# and audits, and :doc:`/report` shows how to share a ranking as a web page.
