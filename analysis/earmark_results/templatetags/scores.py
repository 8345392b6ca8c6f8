"""A model's scores in templates."""

from django import template

from earmark_analysis.learning.card import Card, Score

register = template.Library()


@register.filter
def shown(score: Score, which: str) -> str:
    """Its "value" or its "chance", as text."""
    return score.shown(getattr(score, which))


@register.filter
def guessed(card: Card) -> Score:
    """The first score that guessing has too. A guess has no correlation."""
    scores = card.evaluation.scores
    return next((score for score in scores if score.chance is not None), scores[0])
