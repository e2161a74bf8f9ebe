"""
A scikit-learn pipeline, beside SelectKBest
===========================================

Select a few features for a classifier, and compare the result with that of `SelectKBest`.

`SelectKBest` scores each feature alone, so its best features may all carry the same information.
rankmi's `cover` method picks each feature for what it adds to the earlier picks.
"""

# %%
# Load the data
# -------------
# scikit-learn's breast cancer table describes 569 tumours by 30 measurements of their cell nuclei.
# Many of the measurements repeat each other. Radius, perimeter and area all measure size.

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import rankmi

X, y = load_breast_cancer(return_X_y=True, as_frame=True)

# %%
# Define three selectors
# ----------------------
# There are two ways to use rankmi here. `rmi_classif` is a score function, which takes the place of
# `f_classif`. `RankMISelector` is a selector of its own, which takes the place of `SelectKBest`. It
# ignores the target unless you pass `supervised=True`.

selectors = {
    "SelectKBest(f_classif)": SelectKBest(f_classif, k=4),
    "SelectKBest(rmi_classif)": SelectKBest(rankmi.rmi_classif, k=4),
    "RankMISelector(cover)": rankmi.RankMISelector(k=4, method="cover", supervised=True),
}
picks = {name: selector.fit(X, y).get_feature_names_out() for name, selector in selectors.items()}
print(pd.DataFrame(picks).to_string(index=False))

# %%
# Cross-validate the whole pipeline
# ---------------------------------
# The selector is a step of the pipeline, so it is fitted again on the training rows of each fold.
# If you selected on all the rows first, the test rows would influence the choice, and the accuracy
# would look better than it is.

folds = StratifiedKFold(n_splits=5, shuffle=True, random_state=0)


def measure_accuracy(selector):
    steps = [("select", selector), ("scale", StandardScaler()), ("classify", LogisticRegression())]
    return cross_val_score(Pipeline(steps), X, y, cv=folds).mean()


sizes = [1, 2, 3, 4, 6, 8]
fig, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
for name, selector in selectors.items():
    accuracies = [measure_accuracy(selector.set_params(k=k)) for k in sizes]
    ax.plot(sizes, accuracies, marker="o", label=name)
ax.axhline(measure_accuracy("passthrough"), color="grey", linestyle="--", label="All 30 features")
ax.set(xlabel="Number of selected features", ylabel="Cross-validated accuracy")
ax.legend(loc="lower right")
plt.show()

# %%
# With six features, `cover` is almost as accurate as all 30. Changing only the score function does
# not have that effect, because `SelectKBest` still scores each feature alone.
#
# See why the picks differ
# ------------------------
# Each square shows the absolute Spearman correlation between two of a selector's four picks. The
# F test's picks are strongly correlated, so the later ones tell the classifier little that is new.

fig, axes = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
for ax, name in zip(axes, ["SelectKBest(f_classif)", "RankMISelector(cover)"], strict=True):
    correlations = X[picks[name]].corr(method="spearman").abs()
    image = ax.imshow(correlations, vmin=0, vmax=1, cmap="Blues")
    ax.set_xticks(range(4), picks[name], rotation=35, ha="right")
    ax.set_yticks(range(4), picks[name])
    ax.set_title(name)
fig.colorbar(image, ax=axes, label="Absolute correlation")
plt.show()

# %%
# This is one table, and rankmi does not win on every table. :doc:`/accuracy` compares the selectors
# on many, and :doc:`/prediction` explains how to choose a method.
