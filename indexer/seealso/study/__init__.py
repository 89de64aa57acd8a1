"""Reader studies: people rate the models' recommendations, blind to the model.

`create_study` draws the pairs, `invite` admits readers, `questionnaire` serves them, and
`make_report` compares the models.
"""

from seealso.study.chart import bar_chart
from seealso.study.design import Design, create_study
from seealso.study.invitations import invite, revoke
from seealso.study.report import StudyReport, all_answers, make_report
from seealso.study.studies import all_studies, delete_study, set_closed

__all__ = [
    "Design", "StudyReport", "all_answers", "all_studies", "bar_chart", "create_study",
    "delete_study", "invite", "make_report", "revoke", "set_closed",
]  # fmt: skip
