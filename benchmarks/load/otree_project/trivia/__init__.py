"""The lobby and the discussion. A pick is checked, stored and sent to the team as plain data."""

from otree.api import (
    BaseConstants,
    BaseGroup,
    BasePlayer,
    BaseSubsession,
    ExtraModel,
    Page,
    WaitPage,
    models,
)


class C(BaseConstants):
    NAME_IN_URL = "trivia"
    PLAYERS_PER_GROUP = 4
    NUM_ROUNDS = 1
    LETTERS = ("A", "B", "C", "D")


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


class Pick(ExtraModel):
    player = models.Link(Player)
    choice = models.StringField()


def creating_session(subsession):
    players, size = subsession.get_players(), C.PLAYERS_PER_GROUP
    if not subsession.session.config["lobby"]:
        subsession.set_group_matrix([players[n : n + size] for n in range(0, len(players), size)])
    for number in range(subsession.session.config["earlier_picks"]):
        Pick.create(player=players[number % len(players)], choice="A")


def custom_export(players):
    yield ["group", "seat", "choice"]
    for player in players:
        for pick in Pick.filter(player=player):
            yield [player.group_id, player.id_in_group, pick.choice]


class Lobby(WaitPage):
    group_by_arrival_time = True

    @staticmethod
    def is_displayed(player):
        return player.session.config["lobby"]


class Discussion(Page):
    @staticmethod
    def live_method(player, data):
        if data["choice"] not in C.LETTERS:
            raise ValueError("There is no such option.")
        Pick.create(player=player, choice=data["choice"])
        return {0: {"seat": player.id_in_group, "choice": data["choice"]}}


page_sequence = [Lobby, Discussion]
