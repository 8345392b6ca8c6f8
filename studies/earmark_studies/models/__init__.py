from earmark_studies.models.clips import Clip, ClipSet, Upload
from earmark_studies.models.projects import Membership, Project
from earmark_studies.models.runs import Run
from earmark_studies.models.sessions import Answer, Invitation, Listener, Session, Tally, TrialPage
from earmark_studies.models.studies import Part, Stimulus, Study

__all__ = [
    "Answer",
    "Clip",
    "ClipSet",
    "Invitation",
    "Listener",
    "Membership",
    "Part",
    "Project",
    "Run",
    "Session",
    "Stimulus",
    "Study",
    "Tally",
    "TrialPage",
    "Upload",
]
