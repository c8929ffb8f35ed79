"""Consent and the comprehension check."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models, widgets

ANSWERS = {"check0": 1, "check1": 2, "check2": 0}


class C(BaseConstants):
    NAME_IN_URL = "entry"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


def question():
    return models.IntegerField(choices=[0, 1, 2], widget=widgets.RadioSelect)


class Player(BasePlayer):
    consent = models.BooleanField()
    check0 = question()
    check1 = question()
    check2 = question()


class Consent(Page):
    template_name = "entry/Form.html"
    form_model = "player"
    form_fields = ["consent"]


class Check(Page):
    template_name = "entry/Form.html"
    form_model = "player"
    form_fields = list(ANSWERS)

    @staticmethod
    def error_message(player, values):
        return None if values == ANSWERS else "Please read the rules again."


page_sequence = [Consent, Check]
