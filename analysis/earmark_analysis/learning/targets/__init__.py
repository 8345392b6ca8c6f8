"""From a researcher's choice of target to labelled examples. `lesson.plan` is the way in.

Nothing here reads audio or imports Matplotlib, so a form can plan a lesson before it queues any work.
"""
