"""Reader studies: people rate the models' recommendations, blind to the model.

`design.create_study` draws the pairs, `invitations.invite` admits readers, `questionnaire` serves
them, and `report.make_report` compares the models.
"""
