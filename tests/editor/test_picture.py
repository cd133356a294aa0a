from paoding.gui.team.picture import Card, Picture


def test_several_cards_can_go_at_once_while_the_last_is_chosen(qtbot):
    """Qt measures the remaining rows as each one is taken out, and an error in a delegate kills the process."""
    picture = Picture()
    qtbot.addWidget(picture)
    cards = [Card(str(number), f"role {number}", "") for number in range(9)]
    picture.show_cards(cards, "8")
    picture.show()
    qtbot.waitExposed(picture)
    picture.show_cards(cards[:3], "0")
    assert [picture.item(row).text() for row in range(picture.count())] == ["role 0", "role 1", "role 2"]
