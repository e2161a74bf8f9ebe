"""
Predict grades with an ordinal model
====================================

Check a selection of features against known grades, fit an ordinal model, and grade new rows.

Grades such as one to five stars have an order. An ordinal model uses that order, without assuming
that the steps between the grades are equal.
"""

# %%
# Load the data
# -------------
# The table has 200 made-up suppliers. `on_time`, `defects` and `audit` are signs of their quality.
# `distance`, `staff` and `age` are unrelated to it. `stars` is the grade.

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import rankmi

# Look for the sample data in this folder and in the folders above it.
folders = [Path.cwd(), *Path.cwd().parents]
samples = next(folder / "sample_data" for folder in folders if (folder / "sample_data").is_dir())

suppliers = rankmi.read_table(samples / "graded.csv")
print(suppliers.head().to_string(index=False))

# %%
# Check the selection
# -------------------
# `evaluate` selects three features without looking at the grades. It then cross-validates each
# model on those three, on all six, and on three that are chosen at random. Here the models are the
# cumulative link and support vector ordinal regression (SVOR).

evaluation = rankmi.evaluate(suppliers, "stars", k=3, model=["link", "svor"])
print(evaluation.selected)
evaluation.plot()
plt.show()

# %%
# The mean absolute error (MAE) is the mean distance between the predicted and the true grade. The
# three selected features predict as well as all six. Their lead over the random ones is small
# beside the variation between folds, because a random three usually include a sign of quality too.
#
# Fit a model
# -----------
# The default model is the cumulative link, which is also known as ordered logistic regression. Its
# coefficients are in the units of the features. A positive one raises the grade.

grader = rankmi.fit(suppliers, "stars", k=3)
print(grader.summary().coefficients.round(4).to_string(index=False))

# %%
# The model gives each grade a probability. To see how it works, vary the audit result of a supplier
# whose other features stay at their medians.

audit_results = np.linspace(suppliers["audit"].min(), suppliers["audit"].max(), 100)
medians = suppliers[["on_time", "defects"]].median()
probabilities = grader.predict_proba(pd.DataFrame({"audit": audit_results}).assign(**medians))

fig, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
colours = plt.colormaps["viridis"](np.linspace(0.1, 0.95, len(grader.grades)))
ax.stackplot(audit_results, probabilities.T, labels=grader.grades, colors=colours)
ax.set(xlabel="Audit result", ylabel="Probability of each grade")
ax.margins(0)
fig.legend(title="Stars", loc="outside right center", reverse=True)
plt.show()

# sphinx_gallery_thumbnail_number = 2

# %%
# Grade new suppliers
# -------------------
# New rows need only the selected columns, in their original units. `predict` returns the median
# grade, and the probabilities show how sure the model is of it.

new_suppliers = pd.DataFrame(
    {"on_time": [97, 85, 78], "defects": [1.2, 3.0, 5.5], "audit": [88, 70, 55]},
    index=["Aster", "Birch", "Cedar"],
)
grades = grader.predict(new_suppliers)
print(grader.predict_proba(new_suppliers).round(2).assign(grade=grades))

# %%
# `grader.save("model.json")` stores the model, and `rankmi.load_model` reads it back.
# :doc:`/models` describes the three models and their limits.
