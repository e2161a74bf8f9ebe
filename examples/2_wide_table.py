"""
A wide table with no target
===========================

Find the 40 columns that follow a hidden score, among 2,000 columns and only 200 rows.

Without a target, rankmi selects the features that put the rows in the same order as each other.
The table is simulated, so the selection can be checked against the truth.
"""

# %%
# Simulate the table
# ------------------
# Think of 200 tissue samples, each with a severity of disease that nobody has recorded. Forty
# markers rise or fall with that severity, along curves of different shapes. The other columns are
# noise, and one of them was exported in three units.

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import rankmi

rng = np.random.default_rng(0)
n_samples = 200
severity = rng.normal(size=n_samples)

curves = [np.exp, np.tanh, np.negative, lambda x: -(x**3)]
columns = {}
for number, curve in enumerate(curves * 10):
    columns[f"marker_{number}"] = curve(severity + rng.normal(scale=0.6, size=n_samples))
for number in range(1957):
    columns[f"noise_{number}"] = rng.lognormal(size=n_samples)
mass = rng.lognormal(size=n_samples)
columns |= {"mass_g": mass, "mass_mg": mass * 1000, "mass_oz": mass / 28.35}

table = pd.DataFrame(columns)
print(table.shape)

# %%
# Select the features
# -------------------
# With real data you do not know how many features to keep. `k="auto"` keeps the strongest group of
# related features, whatever its size.

selection = rankmi.select(table, k="auto")
n_markers = sum(name.startswith("marker") for name in selection.selected)
print(f"{selection.k} features are selected, and {n_markers} of them are markers.")

# %%
# Look at the scores
# ------------------
# A feature's score is its mean agreement with the other features. Most of those are noise here, so
# even the best scores are small. Look at the drop after the last marker, and not at their size.

scores = selection.scores
positions = np.arange(1, len(scores) + 1)
is_marker = scores.index.str.startswith("marker")
is_mass = scores.index.str.startswith("mass")
is_noise = ~is_marker & ~is_mass

fig, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
ax.scatter(positions[is_marker], scores[is_marker], s=20, label="Markers")
ax.scatter(positions[is_noise], scores[is_noise], s=10, color="grey", label="Noise")
ax.scatter(positions[is_mass], scores[is_mass], s=60, color="tab:orange", label="Mass, in 3 units")
ax.set(xscale="log", xlabel="Position, from the highest score", ylabel="Score")
ax.legend()
plt.show()

# %%
# The three columns of mass agree perfectly with each other, but they score like any other noise.
# The default method counts duplicates as one feature, so repeating a column does not promote it.
#
# Save time when you need only the best few
# -----------------------------------------
# The table has about two million pairs of columns. With a fixed `k` and `quick=True`, rankmi gives
# exact scores to the selected features, and only estimates most of the others.

best = rankmi.select(table, k=12, quick=True)
print(best.to_frame().head(12)[["name", "score", "direction"]].round(4).to_string(index=False))

# %%
# A direction of 1 means that a feature rises with the top feature, and -1 means that it falls.
#
# Compare the picks with the hidden score
# ---------------------------------------
# Rank mutual information depends only on the order of each column's values. The markers were
# therefore found whatever the shape of their curves, and no column had to be scaled or transformed.

fig, axes = plt.subplots(3, 4, figsize=(9, 6), sharex=True, layout="constrained")
for ax, name in zip(axes.flat, best.selected, strict=True):
    ax.scatter(severity, table[name], s=6, alpha=0.6)
    ax.set_title(name, fontsize="medium")
fig.supxlabel("The hidden severity, which rankmi did not see")
plt.show()

# %%
# The smaller the share of markers in a table, the smaller is their lead over the noise.
#
# These picks all measure one thing. If you want a few columns that represent everything in a wide
# table, use `method="cover"` instead. :doc:`/selecting` describes both methods, and the limits of
# `quick`.
