"""
The scales of a questionnaire
=============================

Find which questions measure the same thing and which are reversed, and then score the respondents.

Answers such as "agree" have an order but no distances, which suits a method that uses only ranks.
"""

# %%
# Simulate a staff survey
# -----------------------
# Each of 400 employees has an opinion of their manager, their pay and their workload. Four
# questions ask about each topic, and some of them are worded negatively. Two more questions are
# unrelated to the rest. About 3% of the answers are missing.

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import rankmi

# The sign is -1 if a satisfied employee tends to disagree with the statement.
topics = {
    "manager": {"feels_heard": 1, "gets_feedback": 1, "is_trusted": 1, "is_blamed": -1},
    "pay": {"pay_is_fair": 1, "good_benefits": 1, "feels_underpaid": -1, "money_worries": -1},
    "workload": {"leaves_on_time": 1, "takes_breaks": 1, "feels_rushed": -1, "works_late": -1},
}
levels = ["strongly disagree", "disagree", "neutral", "agree", "strongly agree"]

rng = np.random.default_rng(0)
n_samples = 400


def answer(opinion):
    noisy_opinion = opinion + rng.normal(scale=0.8, size=n_samples)
    answers = pd.cut(noisy_opinion, [-np.inf, -1.5, -0.5, 0.5, 1.5, np.inf], labels=levels)
    return pd.Series(answers).mask(rng.random(n_samples) < 0.03)


survey = pd.DataFrame()
for questions in topics.values():
    opinion = rng.normal(size=n_samples)
    for question, sign in questions.items():
        survey[question] = answer(sign * opinion)
for question in ["likes_canteen", "likes_logo"]:
    survey[question] = answer(rng.normal(size=n_samples))

survey = survey.sort_index(axis="columns")  # The order of the columns gives no hint of the topics.
print(survey.iloc[:5, :4].to_string())

# %%
# Find the groups
# ---------------
# The columns are ordered categoricals, so rankmi knows the order of the answers. For plain text in
# your own wording, pass `order={"*": levels}`.
#
# The data can show that two questions run in opposite directions, but not which end is the good
# one. Name one question of each topic for that, and the directions of the others follow from it.

grouping = rankmi.groups(survey, higher_is_better=["feels_heard", "pay_is_fair", "leaves_on_time"])
grouping.plot()
plt.show()

# %%
# Each block on the diagonal is a group of questions that agree with each other. rankmi finds the
# three topics without being told how many there are, and puts the two unrelated questions in no
# group. A group is named after its most central question.
#
# Check the questions
# -------------------
# A `direction` of -1 marks a reversed question. `fit` is the item-rest correlation, which is the
# question's Spearman correlation with the rest of its group. A question with a low value is a
# candidate for removal.

print(grouping.attributes.round(2))

# %%
# The reliability of a group is Cronbach's standardised alpha. A value of 0.7 or more is usually
# considered enough for a scale.

print(grouping.reliability.round(2).to_string())

# %%
# Score the respondents
# ---------------------
# The groups can serve as the framework of an index. Each respondent then gets a score from 0 to 1
# on each scale. Reversed questions are flipped, and a score uses the questions that were answered.

ranking = rankmi.rank(survey, framework=grouping.to_framework())
print(ranking.group_scores.head().round(2).to_string())

# %%
# :doc:`/groups` explains how to read groups, and :doc:`/indices` describes frameworks.
